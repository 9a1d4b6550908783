# Every target installs what it needs into .venv. PYTHON must be 3.11, 3.12 or 3.13.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
BIOME := npx --yes @biomejs/biome@2.6.12

C_FILES := $(wildcard tictac/engine/c/*.[ch] tictac/engine/c/*/*.[ch] tictac/exports/library/c/* tictac/games/*/*.c examples/*.c)
C_WARNINGS := -std=gnu11 -Wall -Wextra -Wshadow -Wno-unused-parameter -Werror

.PHONY: run test test-slow test-sanitized lint

run: .venv/installed
	$(BIN)/tictac train td --minutes 2 --out runs/td
	$(BIN)/tictac match runs/td,depth=1 greedy --games 400 --seed 0
	$(BIN)/python examples/ask_saved_model.py runs/td/model

# Hundreds of tests start a process, which must not compile the package each time.
test: .venv/installed-for-tests
	$(BIN)/python -m compileall -q tictac tictac_cli
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: .venv/installed-for-tests
	$(BIN)/python -m pytest -m slow

# The engine's tests, with a build that stops at any undefined behaviour.
test-sanitized: .venv/installed-for-tests
	$(BIN)/python -m pytest tests/engine/test_engine.py tests/engine/test_search.py \
	  --sanitize undefined,float-cast-overflow

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/python -P tictac/engine/build.py
	for file in examples/*.c tictac/engine/c/rules/*.c; do \
	  $(BIN)/python -m ziglang cc $(C_WARNINGS) -Itictac/engine/c -c $$file -o .venv/lint.o || exit; \
	done
	$(BIOME) ci --error-on-warnings

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-for-tests: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) '.[test,gymnasium,litert,onnx,openspiel,pettingzoo,ray]'
	touch $@ .venv/installed
