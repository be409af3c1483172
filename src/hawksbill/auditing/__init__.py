"""Attacks on a release, scored against the true locations."""
