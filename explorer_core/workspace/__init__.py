"""A user's work as an immutable value, its project file, and the store that autosaves it."""
