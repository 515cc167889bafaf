"""One reader for each format, by family."""
