PYTHON ?= python3
PORT ?= 8000
# This checkout's own history, where it has one, and an invented log.
SOURCE ?= $(if $(wildcard .git),.) examples/invented-log.txt

BIN := .venv/bin

.PHONY: run test quick lint setup

run: .venv/.installed
	$(BIN)/commitdex serve --index index_data --port $(PORT) -- $(SOURCE)

test: lint
	$(BIN)/pytest --numprocesses auto

# Leaves out the tests that need a cluster or a browser, and the others that are marked as slow.
quick: lint
	$(BIN)/pytest --numprocesses auto -m 'not slow'

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: .venv/.installed-dev

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	mkdir -p .venv/share/man/man1 && cp docs/git-dex.1 .venv/share/man/man1  # an editable install leaves it out
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
