"""Formats that hold plain tables."""
