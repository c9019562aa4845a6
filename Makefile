PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready

# With the environment first on the path, the notebooks' kernel is the environment's Python.
export PATH := $(BIN):$(PATH)

AXE := _build/npm/node_modules/axe-core/axe.min.js

.PHONY: book page test handouts lint check refresh madison shuffles mutants planted seeds
.PHONY: bench homework marks

book: $(READY)
	$(BIN)/jupyter-book build . -W -n --keep-going --all

# Rebuilds only the pages whose files have changed. After a change in ugtt, use `make book`.
page: $(READY)
	$(BIN)/jupyter-book build . -W -n --keep-going

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2

# Needs Chromium.
handouts: book
	$(BIN)/python -m book._tools.slides
	$(BIN)/python -m book._tools.handouts

# These reach the tool through the environment, exactly as they were typed.
override export CLASS := $(value CLASS)
override export SECRET := $(value SECRET)
override export ANSWERS := $(value ANSWERS)
override export FOLDER := $(value FOLDER)

# Writes each student's notebooks for the list CLASS, and the key, into FOLDER (default: homework).
homework: $(READY)
	@$(BIN)/python -m book._tools.homework set

# Marks the notebooks in the folder ANSWERS.
marks: $(READY)
	@$(BIN)/python -m book._tools.homework mark

# Needs Chromium and npm.
check: lint handouts $(AXE)
	$(BIN)/pytest -n 2 --dist load tests/browser

$(AXE):
	npm install --no-save --no-audit --prefix _build/npm axe-core@4.14.2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the stored outputs of NOTEBOOKS (default: all). Read the diff before you commit it.
refresh: $(READY)
	$(BIN)/python -m book._tools.refresh $(NOTEBOOKS)

# Reruns the Madison page, with the data in UGTT_DATA or else downloaded.
madison: $(READY)
	$(BIN)/python -m book._tools.refresh book/trend/madison.ipynb

# Rewrites book/data/shuffles.csv. Needs the three Dayton files in UGTT_DATA.
shuffles: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python tests/reference/shuffles.py

# Plants errors one at a time, and fails if the tests or the notebooks miss one.
mutants: $(READY)
	$(BIN)/python tests/mutants/run.py

# Plants errors in the propositions' checks of NOTEBOOKS. A run on all (the default) is recorded.
planted: $(READY)
	$(BIN)/python -m book._tools.planted $(NOTEBOOKS)

# Reruns NOTEBOOKS (default: all), or one CLAIM, on other SEEDS, and prints old and new numbers.
SEEDS ?= 1 2 3
seeds: $(READY)
	$(BIN)/python -m book._tools.reseed $(NOTEBOOKS) $(SEEDS:%=--seed %) $(CLAIM:%=--claim %)

bench: export OPENBLAS_NUM_THREADS := 1
bench: $(READY)
	$(BIN)/python -m pip install --quiet -c requirements.txt -e ".[bench]"
	PYTHONPATH=tests/reference $(BIN)/python tests/benchmarks/peers.py
	$(PYTHON) -m venv _build/ppi # ppi_py needs numba, which needs an older NumPy than the pinned one.
	_build/ppi/bin/python -m pip install --quiet -e . "ppi-python>=0.2.3"
	_build/ppi/bin/python tests/benchmarks/peers.py ppi

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@
