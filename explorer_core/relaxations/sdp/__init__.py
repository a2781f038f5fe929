"""The Peng–Wei SDP relaxation of k-means, solved by ADMM."""
