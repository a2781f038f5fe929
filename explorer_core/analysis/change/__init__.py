"""What has changed between the data that a model was made from and newer data."""
