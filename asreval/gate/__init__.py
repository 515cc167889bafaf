"""Paired comparisons, and the verdict on a run."""
