"""Five papers on finding things in images of the Sun, the sky and the sea."""

__version__ = "0.3.0"
