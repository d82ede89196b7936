"""Mesoscale ocean eddies in maps of sea level."""
