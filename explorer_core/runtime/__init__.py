"""Long work: pausing it, budgeting it, and running it in threads and processes."""
