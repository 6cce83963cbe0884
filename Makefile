# Every target makes .venv when it is missing. Give another interpreter as PYTHON=python3.12.
PYTHON ?= python3
OUT ?= release
BIN := .venv/bin

.PHONY: release verify test lint extras selector bench

release: .venv/.has-base
	$(BIN)/tooldefer release $(RECIPE) --out "$(OUT)" $(if $(REPO),--push "$(REPO)") $(ARGS)

verify: .venv/.has-base
	$(BIN)/tooldefer verify "$(OUT)" --rebuild

# Tests that need a model, Dask or a browser are skipped until `make extras` has run.
test: .venv/.has-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/.has-dev .venv/.has-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

extras: .venv/.has-extras

selector: .venv/.has-train
	$(BIN)/tooldefer release manifest/recipes/selector.toml --out .release-for-selector
	$(BIN)/tooldefer train .release-for-selector --out selector $(ARGS)

bench: .venv/.has-dev
	$(BIN)/python bench/run.py $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tooldefer needs Python 3.11 or later: set PYTHON=")'
	$(PYTHON) -m venv .venv

INSTALL_base := .
INSTALL_dev := .[dev]
INSTALL_train := .[train]
INSTALL_extras := .[train,cluster,dev-serve]

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '$(INSTALL_$*)'
	@touch $@
