"""The engine that works on Spark."""
