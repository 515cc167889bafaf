PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: setup demo test test-slow lint bench bench-all lock clean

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

test-slow: $(READY)
	$(BIN)/python -m pytest -m slow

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
