"""Public regions, and the moves that keep published points in them. Nothing here knows of tables."""
