"""Subtitles, TextGrids and Rev's tokens."""
