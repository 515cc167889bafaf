"""English and Chinese in one row, and the written numbers that they have in common."""
