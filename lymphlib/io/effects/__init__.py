"""Tables of genes' effects, and of orthologs. Start at `read`."""
