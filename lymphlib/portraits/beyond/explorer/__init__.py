"""A page on which to explore portraits, with its script and styles."""
