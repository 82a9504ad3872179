PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test test-postgres lint check-wheel

demo: install
	$(BIN)/python run.py

install: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --cov --cov-report=term

test-postgres: .venv/.installed-dev
	$(BIN)/pytest -n auto --postgres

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
