"""What `evaluate` returns."""

from typing import TYPE_CHECKING, Any

import pyarrow as pa

from asreval.engines.frames import Frame
from asreval.tables.schemas import ROW_TABLES, SCHEMAS
from asreval.tables.store import Run

if TYPE_CHECKING:
    import pandas as pd

    from asreval.gate.verdict import Verdict


class Results:
    """The tables of a run. Each is an attribute that holds a pandas frame, such as `.summary` or `.slices`.

    Where the input was a Spark DataFrame, the tables that grow with it (`utterances`, `rejects` and `words`)
    are Spark DataFrames. `table(name)` gives any table as an Arrow table.
    """

    def __init__(
        self,
        run_id: str,
        tables: dict[str, pa.Table],
        frames: dict[str, Frame],
        stored: Run | None,
        spark: Any,
        verdict: "Verdict | None",
    ) -> None:
        self.run_id = run_id
        self.verdict = verdict  # of `baseline`, if one was named
        self.regressions = verdict.failures if verdict else []  # why the gate failed; empty if it passed or was not set
        self._tables, self._frames, self._stored, self._spark = tables, frames, stored, spark

    def keys(self) -> list[str]:
        return [*self._tables, *self._frames]

    def table(self, name: str) -> pa.Table:
        if name in self._tables:
            return self._tables[name]
        if name not in self._frames:
            raise KeyError(f"no table {name!r}; the tables are {', '.join(self.keys())}")
        return self._stored.read(name) if self._stored else self._frames[name].collect().cast(SCHEMAS[name])

    def __getitem__(self, name: str) -> "pd.DataFrame | Any":
        if not (self._spark and name in ROW_TABLES and name in self._frames):
            return self.table(name).to_pandas(maps_as_pydicts="strict")
        if self._stored:
            from asreval.engines.spark.parquet import spark_path

            return self._spark.read.parquet(*map(spark_path, self._stored.files(name)))
        return self._frames[name].frame  # type: ignore[attr-defined]

    def __getattr__(self, name: str) -> "pd.DataFrame | Any":
        if name.startswith("_") or name not in self.keys():
            raise AttributeError(name)
        vars(self)[name] = self[name]
        return vars(self)[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.keys()]

    def __repr__(self) -> str:
        from asreval.views.terminal.summary import summary_text

        return summary_text(self._tables)

    def _repr_html_(self) -> str:
        from asreval.views.terminal.summary import summary_html

        return summary_html(self._tables)
