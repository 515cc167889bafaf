import pickle

import pyarrow as pa

import asreval
from asreval.engines.local import engine as local


def test_a_worker_sends_back_only_its_own_rows(monkeypatch):
    sent = []

    def in_this_process(work, tasks):
        results = list(map(work, tasks))
        sent.append(len(pickle.dumps(results)))
        return results

    monkeypatch.setattr(local, "in_workers", in_this_process)
    table = pa.table(
        {"ref": ["a fairly long sentence " * 50] * 10_000, "hyp": ["a fairly long sentence " * 50] * 10_000}
    )
    assert asreval.evaluate(table, profile="none").summary.errors[0] == 0
    # The texts, their tokens and the ops.
    assert sent[0] < 2.5 * table.nbytes
