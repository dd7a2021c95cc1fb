# Needs only Python 3.11 or later. Choose one with: make PYTHON=/path/to/python
NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python3.14; do \
	$$python -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$python && break; done)
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check
# pip compiles no bytecode for an editable install, and each worker process would pay for that at every start.
COMPILE = $(BIN)/python -m compileall -q tabletrail

.PHONY: demo test check format constraints

demo: .venv/.installed
	$(BIN)/tabletrail demo

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto

check: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Pins the newest versions that pyproject.toml allows. Run it with the oldest supported Python.
constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/python -m pip install --quiet --editable '.[dev]'
	build/constraints/bin/python -m pip list --format freeze --exclude-editable --exclude pip --exclude setuptools \
		> build/constraints/pins
	mv build/constraints/pins constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "tabletrail needs Python 3.11 or later, and none is on PATH." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable .
	@$(COMPILE)
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@$(COMPILE)
	@touch .venv/.installed $@
