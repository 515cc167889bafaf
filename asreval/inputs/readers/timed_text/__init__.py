"""Subtitles and TextGrids."""
