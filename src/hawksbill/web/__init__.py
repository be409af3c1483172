"""The local page: a small server for one user, on top of the public functions."""
