"""The parts of the Choose k page."""
