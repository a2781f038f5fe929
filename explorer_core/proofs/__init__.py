"""Lower bounds on the cost, and the certificates that hold their evidence."""
