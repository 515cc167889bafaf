"""A run: its settings, its one manifest, the pipeline and the results."""
