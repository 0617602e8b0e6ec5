"""Expression tables, their genes' names, and gene sets. Start at `read`."""
