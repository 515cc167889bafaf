"""Paths and URIs as places on a file system, and the input files that they name."""

from asreval.support.storage.folders import data_entries
from asreval.support.storage.listing import InputFile, list_files
from asreval.support.storage.locations import Location, is_uri, locate, table_name, without_credentials

__all__ = [
    "InputFile",
    "Location",
    "data_entries",
    "is_uri",
    "list_files",
    "locate",
    "table_name",
    "without_credentials",
]
