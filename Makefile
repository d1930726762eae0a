PYTHON ?= python3
BIN := .venv/bin
UV := $(or $(shell command -v uv),$(BIN)/uv)

# Without cached bytecode, every process that the tests start would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-long check-js format pins

# Options for the server go in ARGS: make run ARGS="--host 0.0.0.0"
run: .venv/run.stamp
	$(BIN)/tableside serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

# The tests that are too slow to run after every change.
test-long: .venv/dev.stamp
	$(BIN)/pytest -n 2 --dist worksteal -m long $(ARGS)

# Biome and tsc, for the page's scripts. They need Node.js.
check-js: node_modules/.stamp
	.ci/check-js

format: .venv/dev.stamp
	$(BIN)/ruff check --fix --quiet --exit-zero .
	$(BIN)/ruff format .

pins: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml -o pins.txt

node_modules/.stamp: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/run.stamp: pyproject.toml pins.txt | $(BIN)/python $(UV)
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --constraints pins.txt --editable .
	touch $@

.venv/dev.stamp: pyproject.toml pins.txt | $(BIN)/python $(UV)
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --requirements pins.txt --editable .
	touch $@
