"""`lymphlib trees`: its options, its stages, its result and its report."""
