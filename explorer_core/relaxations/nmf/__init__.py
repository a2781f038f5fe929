"""The NMF relaxations of k-means."""
