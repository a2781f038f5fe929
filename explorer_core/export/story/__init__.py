"""What the report and the slides say, as one plain value. A part that is added here appears in both."""
