"""Engines read, pair, map, sum by key and write. They know no metric."""
