"""Loading the report tables of finished runs into PostgreSQL."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Composable, Identifier
from pyarrow import csv

from asreval.support.arrays import strings
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import REPORT_TABLES, SCHEMAS
from asreval.tables.store import Run

URL_SCHEME = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_RUN_ID = pa.field("run_id", pa.string())
_ORIGINS, _ORIGIN = "run_origins", pa.schema([("folder", pa.string()), ("folder_run_id", pa.string())])
SQL_TYPES = {
    pa.string(): "text",
    pa.int64(): "bigint",
    pa.float64(): "double precision",
    pa.bool_(): "boolean",
    pa.date32(): "date",
    pa.timestamp("us", "UTC"): "timestamp with time zone",
}
# PostgreSQL's text cannot hold a NUL. Its stand-in is escaped first, so distinct values stay distinct.
_ESCAPES = (("␛", "␛␛"), ("␀", "␛␀"), ("\0", "␀"))
_LOCK_KEY = int.from_bytes(b"asreval")
_ROWS_PER_WRITE = 10_000

_BAD_URL = (
    "cannot read the database URL; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
    "with any @ / : ? % or space in a part percent-encoded"
)
# The driver's messages quote the URL's parts, and in a mistyped URL any part may be a piece of the password.
# So they are only searched, never shown.
_CONNECTION_FAILURES = {
    "authentication failed": "the user or the password is wrong",
    "no password supplied": "the server asks for a password",
    "role .* (does not exist|is not permitted)": "the user does not exist or may not log in",
    "database .* does not exist": "the database does not exist",
    "pg_hba|permission denied for database": "the server does not admit this user to this database",
    "resolve host|translate host": "the host name is unknown",
    "refused|no such file": "no server listens at that address",
    "timeout expired|timed out|unreachable|no route": "the server does not answer",
    "too many|slots are reserved": "the server has no free connection",
    "starting up|shutting down|recovery": "the server is starting or stopping",
    "invalid|bad value": "the port or an option in the URL has an invalid value",
    "ssl|certificate": "TLS failed; check sslmode and the certificates",
}


class Published(NamedTuple):
    schema: str
    run_ids: list[str]  # in the database


def publish(runs: Sequence[Run], url: str, schema: str | None = None) -> Published:
    """Replace these runs' rows in one transaction. The schema is by default the connection's own."""
    try:
        with _connect(url) as connection, connection.cursor() as cursor:
            # Publishers take turns, and each must see what the one before it committed.
            connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK_KEY])
            schema = _prepare_schema(cursor, schema)
            for table in REPORT_TABLES:
                _prepare_table(cursor, schema, table, SCHEMAS[table])
            _prepare_table(cursor, schema, _ORIGINS, _ORIGIN)
            by_id = {_claim_id(cursor, schema, run): run for run in runs}
            for table in REPORT_TABLES:
                _replace_rows(cursor, schema, table, by_id)
    except psycopg.Error as error:
        raise AsrevalError(f"cannot publish: {error.diag.message_primary or error}") from None
    return Published(schema, list(by_id))


def _connect(url: str) -> psycopg.Connection:
    parts = _parse(url)
    parts |= {"client_encoding": "UTF8", "fallback_application_name": "asreval"}
    try:
        # Without prepared statements, so that a connection pooler can stand in between.
        return psycopg.connect(prepare_threshold=None, **parts)
    except (psycopg.Error, ValueError) as error:
        causes = (cause for sign, cause in _CONNECTION_FAILURES.items() if re.search(sign, str(error), re.I))
        cause = next(causes, "try the same URL with psql to see why")
    raise AsrevalError(f"cannot connect to PostgreSQL: {cause}")


def _parse(url: str) -> dict[str, Any]:
    """The parts of a URL, SQLAlchemy's included, or of a `key=value` string."""
    if scheme := URL_SCHEME.match(url):
        url = "postgresql://" + url[scheme.end() :].rstrip()
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        parts = {}
    # After a bare @ or / in a password, the rest of it would be sent out as a host or database name.
    is_split_wrongly = scheme and not re.fullmatch(r"postgresql://([^@/]*@)?[^@?]*(\?.*)?", url)
    if not parts or is_split_wrongly:
        raise AsrevalError(_BAD_URL)
    return parts


def _prepare_schema(cursor: psycopg.Cursor, schema: str | None) -> str:
    if schema is None:
        [(schema,)] = cursor.execute("SELECT current_schema()").fetchall()
        if schema is None:
            raise AsrevalError("cannot publish: the connection has no default schema; name one with --schema")
    # IF NOT EXISTS would need the right to create schemas even when there is nothing to create.
    elif not cursor.execute("SELECT FROM pg_namespace WHERE nspname = %s::name", [schema]).rowcount:
        cursor.execute(SQL("CREATE SCHEMA {}").format(Identifier(schema)))
    return schema


def _prepare_table(cursor: psycopg.Cursor, schema: str, table: str, columns: pa.Schema) -> None:
    """Create the table, or add the columns it lacks. One that is up to date is not locked against readers."""
    target, fields = Identifier(schema, table), [_RUN_ID, *columns]
    cursor.execute(
        "SELECT attname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid"
        " JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname = %s::name AND relname = %s",
        [schema, table],
    )
    present = {name for (name,) in cursor}
    if not present:
        cursor.execute(SQL("CREATE TABLE {} ({})").format(target, SQL(", ").join(map(_definition, fields))))
        # No key on the users' text: an index entry holds only about 2,700 bytes.
        cursor.execute(SQL("CREATE INDEX ON {} (run_id)").format(target))
        return
    if any(field.name not in present for field in fields[:2]):  # every version has had these
        raise AsrevalError(f"cannot publish: {schema}.{table} is not one of asreval's tables; choose another --schema")
    for field in fields:
        if field.name not in present:
            cursor.execute(SQL("ALTER TABLE {} ADD COLUMN {}").format(target, _definition(field)))


def _definition(field: pa.Field) -> Composable:
    return SQL("{} {}").format(Identifier(field.name), SQL(SQL_TYPES[field.type]))


def _claim_id(cursor: psycopg.Cursor, schema: str, run: Run) -> str:
    """The run's id in the database: its own, with its folder added if a run of another folder has that."""
    folder = os.path.realpath(run.out.path) if run.out.is_local else str(run.out)
    folder = folder.encode(errors="replace").decode()
    origins = Identifier(schema, _ORIGINS)
    namesakes = SQL(
        "SELECT run_id, folder, time, settings FROM {} LEFT JOIN {} USING (run_id)"
        " WHERE coalesce(folder_run_id, run_id) = {} ORDER BY time = {} DESC"
    ).format(Identifier(schema, "runs"), origins, run.run_id, run.record["time"])
    found = cursor.execute(namesakes).fetchall()

    def is_ours(other_folder: str | None, time: object, settings: str) -> bool:
        """It is the same run if it was only moved. Version 0.1 kept no folder, but for `--out` as it was typed."""
        same_folder = other_folder == folder if other_folder else json.loads(settings)["out"] == run.settings["out"]
        return same_folder or time == run.record["time"]

    is_taken = any(run_id == run.run_id for run_id, *_ in found)
    unclaimed = f"{run.run_id} ({folder})" if is_taken else run.run_id
    claimed = next((run_id for run_id, *origin in found if is_ours(*origin)), unclaimed)
    cursor.execute(SQL("DELETE FROM {} WHERE run_id = {}").format(origins, claimed))
    row = SQL("INSERT INTO {} (run_id, folder, folder_run_id) VALUES ({}, {}, {})")
    cursor.execute(row.format(origins, claimed, folder, run.run_id))
    return claimed


def _replace_rows(cursor: psycopg.Cursor, schema: str, table: str, runs: Mapping[str, Run]) -> None:
    target = Identifier(schema, table)
    names = SQL(", ").join(map(Identifier, [_RUN_ID.name, *SCHEMAS[table].names]))
    # The ids are literals, because beside parameters a % in the schema's name would be a placeholder.
    cursor.execute(SQL("DELETE FROM {} WHERE run_id = ANY({})").format(target, list(runs)))
    with cursor.copy(SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(target, names)) as copy:
        for run_id, run in runs.items():
            for batch in run.read(table).to_batches(_ROWS_PER_WRITE):
                copy.write(_as_csv(run_id, batch))


def _as_csv(run_id: str, batch: pa.RecordBatch) -> bytes:
    """Arrow quotes every string and no null, which is how COPY tells an empty string from a null."""
    columns = [pa.repeat(strings([run_id])[0], len(batch)), *map(_storable, batch.columns)]
    sink = pa.BufferOutputStream()
    rows = pa.RecordBatch.from_arrays(columns, [_RUN_ID.name, *batch.schema.names])
    csv.write_csv(rows, sink, csv.WriteOptions(include_header=False))
    return sink.getvalue().to_pybytes()


def _storable(column: pa.Array) -> pa.Array:
    if column.type == pa.string():
        for character, escape in _ESCAPES:
            column = pc.replace_substring(column, character, escape)
    return column
