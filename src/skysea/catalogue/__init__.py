"""What every `skysea detect` shares: finding inputs and writing the output folder."""
