"""Solar filaments in full-disk H-alpha images."""
