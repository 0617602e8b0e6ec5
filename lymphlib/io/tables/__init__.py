"""From a file to rows and columns, and what their cells and names mean. All readers use it."""
