"""Mutations and copy-number changes, as events of tumours. Start at `read`."""
