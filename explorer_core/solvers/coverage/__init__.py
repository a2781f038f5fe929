"""The maximal covering problem (Church and ReVelle 1974), on a sparse table of the rows that each place covers."""
