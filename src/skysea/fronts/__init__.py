"""Gust fronts in the lowest sweep of a weather radar."""
