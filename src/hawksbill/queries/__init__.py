"""Private questions: what is near me, and how many individuals are there."""
