"""The best site for one cluster, under each objective."""
