"""Packages: zips and folders that hold several tables, and metadata about them."""
