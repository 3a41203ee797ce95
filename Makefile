PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements-dev.txt

.PHONY: demo test lint wheel-check

# Scores a small conversation. Needs only the plain install.
demo: $(VENV)/plain-installed
	$(BIN)/biisca score examples/conversation.csv

test: $(VENV)/all-installed
	$(BIN)/python -m pytest

lint: $(VENV)/all-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the built wheel where there is no PyTorch, and uses it outside the checkout.
wheel-check: $(VENV)/all-installed
	bash .ci/wheel-check $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/plain-installed: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/all-installed: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(INSTALL) --requirement requirements-dev.txt --editable ".[train,serve,spark]"
	$(BIN)/python scripts/install_gensim.py
	touch $@ $(VENV)/plain-installed
