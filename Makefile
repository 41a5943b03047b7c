PYTHON ?= $(shell python3.11 -V >/dev/null 2>&1 && echo python3.11 || echo python3)
BIN := .venv/bin

.PHONY: run test lint check-page bench

run: .venv/.all
	$(BIN)/rocksense demo

test: .venv/.dev
	$(BIN)/pytest -q --numprocesses 2 --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Fails if the page's generated client or its committed build is out of date. Needs Node.
check-page: .venv/.dev services/gateway/web/node_modules
	cd services/gateway/web && PATH="$(CURDIR)/$(BIN):$$PATH" npm run check

services/gateway/web/node_modules: services/gateway/web/package-lock.json
	cd services/gateway/web && npm ci

# These peers pin an older NumPy, but run on ours.
bench: .venv/.bench
	$(BIN)/pip install --no-deps --constraint constraints.txt GPy paramz mealpy opfunu
	$(BIN)/python -m benchmarks

# Each of these files marks an extra as installed.
.PRECIOUS: .venv/.%
.venv/.%: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[$*]"
	touch $@
