"""`lymphlib mixture`: its options, its stages, its result and its report."""
