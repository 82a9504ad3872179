PYTHON ?= python3
BIN := .venv/bin
# Tests start hundreds of processes. With no bytecode kept, each would compile the source again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal

.PHONY: demo install test test-all test-postgres lint check-wheel

demo: install
	$(BIN)/python run.py

install: .venv/.installed

test: .venv/.installed-dev
	$(PYTEST) -m "not browser and not faults" $(COVERAGE)

# No test runs twice on one kind of database. Coverage is that of the first two steps together.
test-all: .venv/.installed-dev
	$(MAKE) test COVERAGE="--cov --cov-report= --cov-fail-under=0"
	$(PYTEST) -m "browser or faults" --cov --cov-append --cov-report=term
	$(MAKE) test-postgres

test-postgres: .venv/.installed-dev
	$(PYTEST) --postgres -m "not browser"

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: .venv/.installed
	$(BIN)/python .ci/check_wheel.py

.venv/.installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Shopclerk needs Python 3.11 or later.")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@
