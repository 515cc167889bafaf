"""The result tables: schemas, rates, intervals, comparisons, storing and publishing."""
