"""Makes views_duckdb.sql: a view of each report table's files, and then the views of views_postgres.sql."""

import textwrap
from pathlib import Path

from asreval.tables.publishing import SQL_TYPES
from asreval.tables.schemas import REPORT_TABLES, SCHEMAS

HERE = Path(__file__).parent
HEAD = r"""-- Made by views_duckdb.py; do not edit. Views over the Parquet files of an output folder. In each session:
--
--     SET VARIABLE asreval_out = 'path/to/out';
--     .read conf/views_duckdb.sql

-- The run id is cut from the path, because Hive partitioning would read 007 as a number, and would take
-- a folder such as date=2027-01-02 above the output folder for a column. With no files, the only column is `empty`.
CREATE OR REPLACE MACRO asreval_files(table_name) AS TABLE
SELECT regexp_extract(filename, 'run_id=([^/\\]+)[/\\][^/\\]+$', 1) AS run_id, * EXCLUDE (filename, empty)
FROM (SELECT '' AS filename, NULL AS empty WHERE false UNION ALL BY NAME FROM read_parquet(
    CASE WHEN getvariable('asreval_out') IS NULL THEN error('first SET VARIABLE asreval_out to the output folder')
         ELSE rtrim(getvariable('asreval_out'), '/') || '/' || table_name || '/run_id=*/part-*.parquet' END,
    filename = true, hive_partitioning = false, union_by_name = true, allow_empty = (table_name != 'runs')
));

-- A run is finished when it is in `runs`; a killed one may have left files in the other tables.
CREATE OR REPLACE MACRO asreval_finished(table_name) AS TABLE
FROM asreval_files(table_name) WHERE run_id IN (SELECT run_id FROM asreval_files('runs'));

-- Each view names its columns, since the folder may lack a table, or hold only runs from before a column existed."""


def table_view(table: str) -> str:
    columns = ", ".join(f'"{field.name}" {SQL_TYPES[field.type]}' for field in SCHEMAS[table])
    lines = textwrap.fill(f"run_id text, {columns}", 120, initial_indent="    ", subsequent_indent="    ")
    return (
        f"CREATE OR REPLACE VIEW {table} AS SELECT unnest(NULL::STRUCT(\n{lines}\n"
        f")) WHERE false UNION ALL BY NAME FROM asreval_finished('{table}');"
    )


def script() -> str:
    _, _, views = (HERE / "views_postgres.sql").read_text(encoding="utf-8").partition("\n\n")
    return "\n\n".join([HEAD, *map(table_view, REPORT_TABLES), views])


if __name__ == "__main__":
    (HERE / "views_duckdb.sql").write_text(script(), encoding="utf-8")
