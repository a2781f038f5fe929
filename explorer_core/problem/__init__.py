"""The clustering problem and its solutions: validation, metrics, objectives, costs and assignments."""
