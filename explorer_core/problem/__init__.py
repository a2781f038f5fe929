"""What is to be solved, and what an answer looks like."""
