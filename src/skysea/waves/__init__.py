"""Atmospheric gravity waves in all-sky airglow images."""
