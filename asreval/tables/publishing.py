"""Loading the report tables of finished runs into PostgreSQL."""

import re
from collections.abc import Sequence
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Composable, Identifier
from pyarrow import csv

from asreval.support.arrays import strings
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import REPORT_TABLES, SCHEMAS
from asreval.tables.store import Run, open_run

URL_SCHEME = re.compile(r"\s*postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_RUN_ID = pa.field("run_id", pa.string())
_SQL_TYPES = {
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


def publish(runs: Sequence[Run], url: str, schema: str | None = None) -> str:
    """Replace these runs' rows in one transaction. Returns the schema: by default, the connection's own."""
    try:
        with _connect(url) as connection, connection.cursor() as cursor:
            # Publishers take turns, and each must see what the one before it committed.
            connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK_KEY])
            schema = _prepare_schema(cursor, schema)
            for table in REPORT_TABLES:
                _prepare_table(cursor, schema, table)
                _replace_rows(cursor, schema, table, runs)
            for run in runs:
                if open_run(run.out, run.run_id).record["time"] != run.record["time"]:
                    raise AsrevalError(f"the run {run.run_id!r} was overwritten meanwhile; publish it again")
    except psycopg.Error as error:
        raise AsrevalError(f"cannot publish: {error.diag.message_primary or error}") from None
    return schema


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


def _prepare_table(cursor: psycopg.Cursor, schema: str, table: str) -> None:
    """Create the table, or add the columns it lacks. One that is up to date is not locked against readers."""
    target, fields = Identifier(schema, table), [_RUN_ID, *SCHEMAS[table]]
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
    return SQL("{} {}").format(Identifier(field.name), SQL(_SQL_TYPES[field.type]))


def _replace_rows(cursor: psycopg.Cursor, schema: str, table: str, runs: Sequence[Run]) -> None:
    target = Identifier(schema, table)
    names = SQL(", ").join(map(Identifier, [_RUN_ID.name, *SCHEMAS[table].names]))
    # The ids are literals, because beside parameters a % in the schema's name would be a placeholder.
    cursor.execute(SQL("DELETE FROM {} WHERE run_id = ANY({})").format(target, [run.run_id for run in runs]))
    with cursor.copy(SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(target, names)) as copy:
        for run in runs:
            for batch in run.read(table).to_batches(_ROWS_PER_WRITE):
                copy.write(_as_csv(run.run_id, batch))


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
