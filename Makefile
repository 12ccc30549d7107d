# `make report` and `make test` do all set-up: a virtual environment, and R where there is none.
PYTHON ?= python3
VENV ?= .venv
MARKS ?= not slow
BIN := $(VENV)/bin
# An R or a CmdStan on PATH comes first; one that set-up installed is found after it.
export PATH := $(PATH):$(CURDIR)/.r-env/bin:$(CURDIR)/.stan-env/bin

.PHONY: report test lint bench docs example recording setup test-setup

report: setup
	$(BIN)/bayesparity report --r-mode live

# Hundreds of processes import the package, and would each compile it where Python writes no bytecode.
test: test-setup
	@$(BIN)/python -m compileall -q bayesparity
	$(BIN)/pytest -n 2 --dist worksteal -m "$(MARKS)" $(TESTS)

lint: test-setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: test-setup
	$(BIN)/python benchmarks/run.py

docs: setup
	$(BIN)/python docs/generate_api.py

example: setup
	$(BIN)/bayesparity report --r-mode live --out reports/example

recording: setup
	$(BIN)/bayesparity record bayesparity/builtin/suite.toml

setup:
	@bash .ci/provide r
	@$(MAKE) --no-print-directory $(VENV)/installed-r

test-setup:
	@bash .ci/provide r r-packages stan chromium firefox
	@$(MAKE) --no-print-directory $(VENV)/installed-dev

$(VENV)/installed-%: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@
