"""Labelled rows, sites, saved models, the report and the slides."""
