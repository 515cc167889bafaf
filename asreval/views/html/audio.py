"""Where the page finds a row's audio, and which part of it an excerpt is."""

import json
import os
from pathlib import Path
from urllib.parse import quote, urldefrag

import numpy as np

from asreval.support.storage import Location, is_uri, locate
from asreval.tables.store import Run
from asreval.views.alignment import NO_TIME, Stack
from asreval.views.names import clipped
from asreval.views.ranking import Row

_LONGEST_PATH = 2000
_MARGIN = 0.3  # seconds, around the words of an excerpt


class AudioFiles:
    def __init__(self, run: Run, page: Location, root: str | None) -> None:
        """Relative paths start at `root`. Without one they start at the run's input, or else the current folder."""
        self._page, self._root = page, root
        inputs = json.loads(run.record["inputs"])
        paths = [path for _, path in inputs.get("manifests", ())] + [inputs.get("ref")]
        local = [Path(path).absolute() for path in paths if isinstance(path, str) and not is_uri(path)]
        self._folders = list(dict.fromkeys([*(path if path.is_dir() else path.parent for path in local), Path.cwd()]))

    def clip(self, stack: Stack) -> Row | None:
        """Seconds in the file: where the excerpt starts and ends, and the `origin` that word times count from."""
        row = next((line.row for line in stack.lines if line.row["audio"]), None)
        if row is None:
            return None
        start = row["audio_offset"] or row["start"] or 0
        end = start + row["duration"] if row["duration"] else row["end"]
        origin = _origin(stack, row)
        shown = [
            time for column in stack.columns for cell in column for time in (cell.start, cell.end) if time != NO_TIME
        ]
        if stack.note and shown:
            start, end = max(origin + min(shown) / 1000 - _MARGIN, 0), origin + max(shown) / 1000 + _MARGIN
        path = clipped(row["audio"], 300)
        return {"path": path, "url": self._url(row["audio"]), "start": start, "end": end, "origin": origin}

    def _url(self, path: str) -> str | None:
        """Only ever of the web or of a file. Any other scheme is for no browser to follow."""
        if len(path) > _LONGEST_PATH or "\0" in path:
            return None
        if self._root and not is_uri(path) and not os.path.isabs(path):
            path = f"{self._root.rstrip('/')}/{quote(path) if is_uri(self._root) else path}"
            path = path if is_uri(path) else locate(path).path
        if path.lower().startswith(("http://", "https://")):
            return urldefrag(path).url
        if is_uri(path) and not path.startswith("file:"):
            return None
        return self._file_url(locate(path).path if is_uri(path) else path)

    def _file_url(self, path: str) -> str:
        """A file in the page's folder is linked from the page, so that the two can be moved or served together."""
        candidates = [Path(os.path.normpath(folder / path)) for folder in self._folders]
        file, folder = next(filter(os.path.exists, candidates), candidates[0]), Path(self._page.path).parent
        if self._page.is_local and file.is_relative_to(folder):
            return quote(file.relative_to(folder).as_posix())
        return file.as_uri()


def _origin(stack: Stack, row: Row) -> float:
    """Word times count from the utterance's start, unless they fit only the clock of the whole recording."""
    offset = row["audio_offset"] or 0
    times = np.concatenate([side.ravel() for line in stack.lines for side in line.times.values()])
    seconds = times[times != NO_TIME] / 1000
    if not len(seconds) or seconds.max() <= (row["duration"] or 0) + _MARGIN:
        return offset
    return 0 if seconds.min() >= offset - _MARGIN else offset
