"""Pure planning: stored tables and links in; relations, keys, names, types and rows out."""
