"""Rows with named columns: JSON, CSV and workbooks."""
