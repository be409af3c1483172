"""Share sensitive locations safely, with a stated guarantee."""
