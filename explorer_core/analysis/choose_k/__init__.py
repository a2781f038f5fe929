"""How many groups to work with."""
