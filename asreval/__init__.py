"""Score speech recognition: CER, WER, SER and word times, in process or on Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asreval.support.errors import AsrevalError

if TYPE_CHECKING:
    from asreval.api import evaluate, normalize, score
    from asreval.run.comparing import compare

__version__ = "0.2.0"
__all__ = ["AsrevalError", "compare", "evaluate", "normalize", "score"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line and Spark's workers load only what they need.
    if name not in __all__:
        raise AttributeError(f"module 'asreval' has no attribute {name!r}")
    globals()[name] = getattr(import_module("asreval.run.comparing" if name == "compare" else "asreval.api"), name)
    return globals()[name]
