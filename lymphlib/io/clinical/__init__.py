"""Clinical tables: joins, groups and survival. Start at `read`."""
