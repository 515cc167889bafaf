"""A table as bytes and back, for temporary files and for Spark's cells."""

import pyarrow as pa


def pack(rows: pa.Table | pa.RecordBatch, compression: str | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(sink, rows.schema, options=options) as stream:
        stream.write(rows)
    return sink.getvalue()


def unpack(packed: pa.Buffer | bytes | bytearray) -> pa.Table:
    return pa.ipc.open_stream(pa.py_buffer(packed)).read_all()
