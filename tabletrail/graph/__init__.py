"""Pure: which pages a site consists of, and how they lead to each other."""
