"""Traces of people and animals: the places that they give away, and what may be released live."""
