"""Files on a mounted path, which Python's workers read with the local engine's code.

Spark's own reader is about as quick, but it lacks some types and file names, and gives a row group to one task.
It is left to the files that only the cluster's connectors can open.
"""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from asreval.engines.frames import BatchFunction, Selection
from asreval.engines.local.frame import LocalFrame
from asreval.engines.spark.frame import PythonFrame, SparkFrame
from asreval.engines.spark.session import cores_of
from asreval.engines.spark.tasks import TaskFunction, in_tasks


class MountedFrame(PythonFrame):
    """Steps that take a row at a time are added to what each worker does."""

    def __init__(self, session: SparkSession, rows: LocalFrame) -> None:
        super().__init__(rows.schema, rows.parts.rows)
        self._session, self._rows = session, rows

    def select(self, selection: Selection) -> SparkFrame:
        return MountedFrame(self._session, self._rows.select(selection))

    def where(self, name: str, value: str) -> SparkFrame:
        return MountedFrame(self._session, self._rows.where(name, value))

    def map(self, function: BatchFunction, schema: pa.Schema) -> SparkFrame:
        return MountedFrame(self._session, self._rows.map(function, schema))

    def union(self, others: Sequence[SparkFrame]) -> SparkFrame:
        mounted = [other._rows for other in others if isinstance(other, MountedFrame)]
        return (
            MountedFrame(self._session, self._rows.union(mounted))
            if len(mounted) == len(others)
            else super().union(others)
        )

    def in_tasks(self, function: TaskFunction, schema: pa.Schema) -> DataFrame:
        parts = self._rows.parts
        tasks = parts.task_count(cores_of(self._session))

        def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for task in (number for batch in numbers for number in batch.column(0).to_pylist()):
                yield from parts.batches(task, tasks)

        return in_tasks(self._session.range(0, tasks, 1, tasks), lambda numbers: function(read(numbers)), schema)
