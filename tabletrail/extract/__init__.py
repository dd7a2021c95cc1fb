"""Pure reading: the bytes of a page in, record sets and facts out."""
