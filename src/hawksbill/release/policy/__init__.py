"""Policies: different protection for different rows."""
