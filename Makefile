PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal
# Tests start many interpreters, which share the bytecode that the first import writes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-unit test-all

# make run ARGS="algo=dqn env=pong"
run: .venv/installed
	$(BIN)/rlrun $(ARGS)

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(PYTEST) -m "not thorough"

test-unit: .venv/installed-dev
	$(PYTEST) -m unit

test-all: test
	$(PYTEST) -m thorough

# The stamp names the version, so a .venv of another Python is replaced.
VENV_STAMP := .venv/created-$(file < .python-version)
$(VENV_STAMP):
	@$(PYTHON) -c '' 2>/dev/null || { echo "rlrun needs $(PYTHON): install it with 'uv python install $(file < .python-version)' or from python.org, or pass PYTHON=/path/to/it." >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: pyproject.toml $(VENV_STAMP)
	$(BIN)/pip install --quiet -e .
	touch $@

# Box2D has no wheel, and its build finds swig only without build isolation.
.venv/installed-dev: pyproject.toml $(VENV_STAMP)
	$(BIN)/pip install --quiet swig setuptools
	PATH="$(CURDIR)/$(BIN):$$PATH" pip install --quiet --no-compile --no-build-isolation -e ".[dev]"
	touch $@ .venv/installed
