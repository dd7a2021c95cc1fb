"""Pure reading: the bytes of a page in, understood tables out."""
