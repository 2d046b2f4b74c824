# Needs only Python 3.14 or newer, and make. Choose another Python with: make PYTHON=python3.15 ...
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NOTEBOOKS := $(sort $(wildcard notebooks/*.py))

.PHONY: study test install results paper notebooks lab check bench fuzz

## Every study with few replicates, and its paper, into build/, checked against results/.
study: $(INSTALLED)
	$(BIN)/adworlds reproduce --quick --out build --against results
	$(BIN)/adworlds paper build

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

install: $(INSTALLED)

## Every study at full size, into results/, and then the paper.
results: $(INSTALLED)
	$(BIN)/adworlds reproduce --out results
	$(MAKE) paper

## paper/paper.pdf, from results/.
paper: $(INSTALLED)
	$(BIN)/adworlds paper results --out paper/paper.pdf

## Run each notebook from its .py source, and store the outputs in its .ipynb.
notebooks: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python scripts/run_notebooks.py $(NOTEBOOK_OPTIONS) $(NOTEBOOKS)

lab: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[lab]'
	$(BIN)/jupyter lab notebooks

## Each feature beside its fastest peer, into docs/performance.md. Some alone: make bench JOBS="pdp sampling"
bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(JOBS)

## Ten minutes each of random equations and of damaged tables.
fuzz: $(INSTALLED)
	$(BIN)/python scripts/fuzz.py equations
	$(BIN)/python scripts/fuzz.py tables

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Python 3.14 or newer is needed; try: make PYTHON=python3.14")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
