"""Normalization: from written text to tokens and their other readings."""
