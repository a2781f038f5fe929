"""What only the Learn pages compute."""
