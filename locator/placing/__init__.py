"""Text and time in, places out. Arrays only: no Django and no file formats."""
