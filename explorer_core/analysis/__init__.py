"""Analysis of a clustering: the choice of k, descriptions of the clusters, and whether others fit as well."""
