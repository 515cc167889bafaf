PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
SPARK_TESTS = tests/engines tests/inputs/test_bad_input.py tests/inputs/test_awkward_inputs.py
FLOOR_TESTS = tests/text tests/inputs tests/gate tests/engines --ignore tests/engines/test_s3.py
DEPENDENCIES = import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")

.PHONY: setup demo test test-slow test-floors test-connect golden dist lint bench bench-all lock clean

setup: $(READY)

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q asreval
	touch $@

demo: $(READY)
	$(BIN)/asreval run examples/demo.jsonl --out out/demo --run-id demo --overwrite \
		--baseline baseline --by accent --keywords examples/keywords.txt
	$(BIN)/asreval report out/demo --html out/demo.html

test: $(READY)
	$(BIN)/python -m pytest

test-slow: $(READY) dist
	$(BIN)/python -m pytest -m slow

# The oldest releases that pyproject.toml allows, Spark 3.5 among them.
.venv-floors/.ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(PYTHON) -c '$(DEPENDENCIES)' | sed 's/>=/==/' > $(@D)/floors.txt
	$(@D)/bin/python -m pip install --quiet --no-compile --requirement $(@D)/floors.txt --editable . \
		datasets duckdb hypothesis jiwer meeteval openpyxl psutil pytest whisper-normalizer
	touch $@

test-floors: .venv-floors/.ready
	.venv-floors/bin/python -m pytest $(FLOOR_TESTS) $(ARGS)

test-connect: $(READY)
	$(BIN)/python -m pytest --connect $(SPARK_TESTS) $(ARGS)

golden: $(READY)
	PYTHONPATH=tests $(BIN)/python tests/test_golden.py

# The wheel, and an environment for `spark-submit --archives`. The cluster brings its own pyspark.
dist: $(READY)
	rm -rf build/dist dist && $(PYTHON) -m venv build/dist
	$(BIN)/python -m build --wheel --no-isolation
	$(BIN)/python -c '$(DEPENDENCIES)' | grep -v '^pyspark' > build/dist-requirements.txt
	build/dist/bin/python -m pip install --quiet --constraint requirements.lock --requirement build/dist-requirements.txt
	build/dist/bin/python -m pip install --quiet --no-deps dist/asreval-*.whl
	$(BIN)/venv-pack --quiet --prefix build/dist --compress-level 1 --output dist/asreval-env.tar.gz

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

bench-all: $(READY)
	$(BIN)/python -m benchmarks --all $(ARGS)

# Pins today's releases.
lock:
	rm -rf build/lock && $(PYTHON) -m venv build/lock
	build/lock/bin/python -m pip install --quiet '.[dev]'
	build/lock/bin/python -m pip freeze --exclude asreval > requirements.lock

clean:
	rm -rf build dist out
