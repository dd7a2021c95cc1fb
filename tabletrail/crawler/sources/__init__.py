"""Pages that come as a list, and not by following links: wikis, dumps, web archives and folders."""
