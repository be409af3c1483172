"""What a release is still good for: choosing a radius, and estimating the true distribution."""
