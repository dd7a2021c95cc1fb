"""Has the pages of a site fetched, read and saved."""
