"""Edit distance, ties and the second look."""
