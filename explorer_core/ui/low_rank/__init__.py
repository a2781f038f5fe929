"""The parts of the Low rank page."""
