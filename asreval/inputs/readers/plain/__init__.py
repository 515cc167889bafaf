"""Text with at most an id on each line."""
