PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# Two test processes on one thread each are faster than one on two.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

.PHONY: run test test-slow lint

run: .venv/installed
	$(BIN)/python -m cases.cascade --airfoil 65-0610

test: .venv/installed-test
	$(PYTEST)

test-slow: .venv/installed-test
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[reference]"
	$(PYTEST) -m slow

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: setup.cfg constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[test]"
	touch $@
