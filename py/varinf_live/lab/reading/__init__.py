"""From a file's bytes to columns of numbers and categories."""
