"""Scoring estimates against known places. Frames in, figures out: no Django and no file formats."""
