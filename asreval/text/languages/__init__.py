"""One folder for each language, with its data."""
