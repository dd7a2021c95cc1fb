"""Loads pages in a browser that has no network of its own: the crawler fetches whatever a page asks for."""
