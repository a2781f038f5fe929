"""The readers: from a file's bytes, in any format, to a Table."""
