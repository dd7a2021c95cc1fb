"""The service: an HTTP API, web pages, and the workers that run its jobs."""
