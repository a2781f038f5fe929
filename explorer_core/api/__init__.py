"""The public objects that work on tables: `solve` and its `Result`, `load`, saved models and the estimator."""
