"""What is counted on aligned rows, with one module for each metric."""
