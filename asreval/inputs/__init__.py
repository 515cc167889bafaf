"""Input files as Arrow tables. Each format's reader, and its library, is imported on first use."""

from asreval.inputs.readers.detection import detect
from asreval.inputs.readers.formats import FORMATS

__all__ = ["FORMATS", "detect"]
