"""What recognizers write."""
