"""spark-submit jobs/evaluate.py <the arguments of `asreval run`, or `compare` and its arguments>"""

import sys

from asreval.cli import main

if __name__ == "__main__":
    arguments = sys.argv[1:]
    sys.exit(main(arguments if arguments[:1] == ["compare"] else ["run", *arguments]))
