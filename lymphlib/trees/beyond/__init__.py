"""What we added to Jiang 2007: tests of edges and of pairs, and tumours sorted by branch."""
