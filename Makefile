PYTHON ?= python3
BIN := .venv/bin
# Pasted into no command line, so that any URL stays one argument.
override SEED := $(value SEED)
export SEED

.PHONY: demo test lint bench requirements

demo: .venv/.installed
	@$(BIN)/python -m crawler_project.demo

test: .venv/.dev-installed
	$(BIN)/pytest -n 4 --dist worksteal

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev-installed
	$(BIN)/python -m benchmarks $(ONLY)

# pyproject.toml is the one source. Run this after changing its dependencies.
requirements: .venv/.dev-installed
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml -o requirements.txt

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dowser needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	@$(BIN)/python -m compileall -q crawler_project
	@touch $@

.venv/.dev-installed: .venv/.installed
	$(BIN)/pip install -q -r requirements.txt -e ".[dev]"
	@touch $@
