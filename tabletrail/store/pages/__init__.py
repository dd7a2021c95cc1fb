"""The pages that crawls have reached and stored."""
