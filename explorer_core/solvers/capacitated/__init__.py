"""Lloyd's loop and the global search under limits on size."""
