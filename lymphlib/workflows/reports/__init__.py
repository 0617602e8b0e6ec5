"""From a result to its report: the blocks, the page and the files."""
