"""Cantonese, on top of Chinese."""
