"""spark-submit jobs/evaluate.py <the arguments of `asreval run`>"""

import sys

from asreval.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
