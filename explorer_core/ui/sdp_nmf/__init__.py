"""The parts of the SDP and NMF page."""
