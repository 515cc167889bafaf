"""Which hypothesis belongs to which reference."""
