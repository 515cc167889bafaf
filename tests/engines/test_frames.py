"""What frames do, on each engine."""

import random
from collections import Counter
from itertools import groupby

import duckdb
import pyarrow as pa
import pytest

from asreval.engines.frames import Outputs, keep
from asreval.engines.groups import whole_groups
from asreval.engines.local.engine import LocalEngine
from asreval.support.storage import locate

SPOKEN = pa.list_(pa.struct([("word", pa.string()), ("start", pa.float64()), ("guessed", pa.bool_())]))


@pytest.fixture(params=["local", "spilling", "spark"])
def engine(request, monkeypatch):
    if request.param == "spilling":
        request.getfixturevalue("spilling")
    if request.param != "spark":
        monkeypatch.setattr("asreval.engines.local.parts._SMALLEST_TASK_BYTES", 1000)
        monkeypatch.setattr("asreval.engines.local.parts._SLICE_BYTES", 300)
        yield LocalEngine()
        return
    from asreval.engines.spark.engine import SparkEngine

    session, key = request.getfixturevalue("spark"), "spark.sql.execution.arrow.maxRecordsPerBatch"
    session.conf.set(key, "7")
    yield SparkEngine(session)
    session.conf.unset(key)


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_no_batch_parts_a_group(size):
    keys = [None] * 3 + list("abbbbbbbbcdde")
    batches = [batch["key"].to_pylist() for batch in whole_groups(pa.table({"key": keys}).to_batches(size), ["key"])]
    assert [key for batch in batches for key in batch] == keys
    assert sum(len(set(batch)) for batch in batches) == len(set(keys))


def test_groups_come_whole_and_nested_columns_are_written(engine, tmp_path):
    rng = random.Random(0)
    rows = [{"system": rng.choice("ab"), "recording": rng.choice([None, *"xyz"])} for _ in range(200)]
    sizes = pa.schema([("system", pa.string()), ("recording", pa.string()), ("rows", pa.int64()), ("spoken", SPOKEN)])
    spoken = [{"word": "a", "start": 1.5, "guessed": True}]

    def count(batch):
        runs = [key | {"rows": len(list(run)), "spoken": spoken} for key, run in groupby(batch.to_pylist())]
        yield pa.Table.from_pylist(runs, sizes)

    def count_twice(batch):
        return [(name, table) for table in count(batch) for name in ("first", "second")]

    frame = engine.from_table(pa.Table.from_pylist(rows)).together(["system", "recording"])
    split = engine.split(frame, count_twice, Outputs({"first": sizes, "second": sizes}, {}), locate(str(tmp_path)))
    expected = Counter(Counter(tuple(row.values()) for row in rows).items())
    for counted in (frame.map(count, sizes), split["first"], split["second"]):
        found = counted.collect().to_pylist()
        assert Counter(((row["system"], row["recording"]), row["rows"]) for row in found) == expected
        assert all(row["spoken"] == spoken for row in found)


def test_steps_by_key_agree_with_sql(engine):
    rng = random.Random(1)

    def made(size, **columns):
        return pa.table({name: rng.choices(values, k=size) for name, values in columns.items()})

    left = made(300, group=["a", "b", None], key=[None, *map(str, range(40))], count=range(4))
    right = made(30, key=list(map(str, range(20, 60))), other=range(9))
    ours, theirs = engine.from_table(left), engine.from_table(right)
    ranked = 'qualify row_number() over (partition by "group" order by count desc, key) <= 5'
    steps = {
        **{f"from l {how} join r using (key)": ours.join(theirs, ["key"], how) for how in ("left", "full", "anti")},
        'select "group", key, sum(count) from l group by all': ours.summed(),
        'select distinct "group", key from l': ours.select(keep("group", "key")).distinct(),
        f"from l semi join r using (key) {ranked}": ours.join(
            theirs.select(keep("key")).distinct(), ["key"], "inner"
        ).top(["group"], "count", 5),
    }
    database = duckdb.connect().register("l", left).register("r", right)
    for query, frame in steps.items():
        expected = database.sql(query)
        names = [name.removeprefix("sum(").strip('")') for name in expected.columns]
        found = frame.collect().select(names).to_pylist()
        assert Counter(tuple(row.values()) for row in found) == Counter(expected.fetchall()), query
    repeated = database.sql("select key from r group by key having count(*) > 1 order by key limit 5").fetchall()
    assert [(row["key"],) for row in theirs.bad_keys(["key"])] == repeated
