"""Alignment, counts and timing: an Arrow batch in, Arrow batches out."""
