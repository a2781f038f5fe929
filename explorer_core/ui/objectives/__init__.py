"""The parts of the Objectives page."""
