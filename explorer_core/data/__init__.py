"""From a Table to a Dataset, and the samples and generators."""
