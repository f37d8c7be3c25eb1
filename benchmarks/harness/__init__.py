"""Measures commands and reports the figures against their targets."""
