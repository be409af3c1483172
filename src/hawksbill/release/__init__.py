"""Making a release: read, plan, transform, write."""
