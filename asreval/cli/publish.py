import os
import re
import sys
from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import add_run_choice
from asreval.support.errors import UsageError
from asreval.support.storage import locate
from asreval.tables.publishing import URL_SCHEME, publish
from asreval.tables.store import list_runs, open_run

URL_VARIABLE = "ASREVAL_DATABASE_URL"
_HOW_TO_GIVE_URL = f"give the database as --to 'postgresql://USER@HOST/DATABASE', or in {URL_VARIABLE}"


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    parser.add_argument("--all", action="store_true", help="every finished run")
    parser.add_argument("--to", metavar="URL", help=f"the PostgreSQL database; default: ${URL_VARIABLE}")
    parser.add_argument("--schema", metavar="NAME", help="created if need be; default: the connection's own")


def main(arguments: Namespace) -> int:
    url = os.environ.get(URL_VARIABLE, "") if arguments.to is None else arguments.to
    names = (arguments.dir, arguments.run_id, arguments.schema)
    if not url.strip() or any(map(_is_database_url, filter(None, names))):
        raise UsageError(_HOW_TO_GIVE_URL)
    if arguments.all and arguments.run_id is not None:
        raise UsageError("give --all or --run-id, not both")
    if arguments.schema is not None and not (arguments.schema and arguments.schema.isprintable()):
        raise UsageError(f"--schema needs a name, not {arguments.schema!r}")
    out = locate(arguments.dir)
    runs = list_runs(out) if arguments.all else [open_run(out, arguments.run_id)]
    schema, run_ids = publish(runs, url, arguments.schema)
    published = run_ids[0] if len(runs) == 1 else f"{len(runs)} runs"
    print(f"Published {published} to the schema {schema}", file=sys.stderr)
    return 0


def _is_database_url(text: str) -> bool:
    return bool(URL_SCHEME.match(text) or re.search(r"\bpassword\s*=", text))
