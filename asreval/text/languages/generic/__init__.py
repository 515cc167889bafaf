"""Any other language."""
