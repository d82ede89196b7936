"""Synthetic weather images, and the classifier that they are meant to help."""
