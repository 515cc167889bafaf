"""Results for people: the terminal, the alignment display and the HTML report."""
