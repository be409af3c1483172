"""Protecting a partitioned table: one plan for all parts, made and applied a part at a time."""
