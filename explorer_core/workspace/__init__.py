"""A visitor's work as a value, and its file."""
