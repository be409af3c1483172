"""What Hawksbill writes to disk, and how it gets there whole."""
