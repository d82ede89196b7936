PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export DVC_NO_ANALYTICS := true
export MLFLOW_DISABLE_TELEMETRY := true
BIN := .venv/bin
PORT ?= 5000

.PHONY: install repro test lint ui

install: .venv/installed

repro: install
	@test -e .git || $(BIN)/dvc config --local core.no_scm true
	$(BIN)/skysea repro report
	$(BIN)/dvc repro

test: lint
	-sh scripts/browser.sh
	$(BIN)/pytest -n 2 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

ui: install
	$(BIN)/python stages/track.py data/plan/report reports results
	@echo "Open http://127.0.0.1:$(PORT), then an experiment, and choose Model training."
	$(BIN)/mlflow server --host 127.0.0.1 --port $(PORT) --workers 1 \
		--backend-store-uri "$${MLFLOW_TRACKING_URI:-sqlite:///mlflow.db}"

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
