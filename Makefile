PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DATA ?=

.PHONY: study test lab bench

study: .venv/.ready
	$(BIN)/framestudy run --out report

test: .venv/.ready-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile

lab: .venv/.ready
	$(BIN)/jupyter lab notebooks

bench: .venv/.ready-bench
	$(BIN)/python benchmarks/speed.py $(DATA)

.venv/.ready: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.ready-%: .venv/.ready
	$(PIP) --editable ".[$*]"
	touch $@
