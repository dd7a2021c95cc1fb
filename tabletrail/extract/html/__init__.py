"""An HTML page as a reader sees it: its tree, its styles and its visible text."""
