PYTHON ?= python3
BIN = .venv/bin
INSTALLED = .venv/installed

.PHONY: help install run signin test test-postgresql test-package lint bench requirements

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

install: $(INSTALLED) ## Build .venv from requirements.txt

run: $(INSTALLED) ## Run GeoPlace and print a sign-in link; PORT=8080 picks the port
	@$(BIN)/python manage.py start $(if $(PORT),--port $(PORT))

signin: $(INSTALLED) ## Print a new sign-in link for the running GeoPlace
	@$(BIN)/python manage.py signin

test: $(INSTALLED) ## Run the tests; ARGS="-k upload" goes to pytest
	$(BIN)/python -m pytest $(ARGS)

test-postgresql: $(INSTALLED) ## Run the tests that use the database on throwaway PostgreSQL and Redis servers
	$(BIN)/python -m tests.servers $(BIN)/python -m pytest -m database $(ARGS)

test-package: $(INSTALLED) ## Install the wheel, and the last commit, in empty environments and place the sample
	$(BIN)/python -m pytest -m packaging tests/ops/test_packaging.py $(ARGS)

lint: $(INSTALLED) ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(INSTALLED) ## Time every feature; ARGS goes to the benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

requirements: $(INSTALLED) ## Pin pyproject.toml's dependencies for every platform; ARGS=--upgrade takes new releases
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-annotate --quiet \
		--custom-compile-command "make requirements" --output-file requirements.txt $(ARGS)

$(INSTALLED): requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("GeoPlace needs Python 3.11 or newer. Name one: make PYTHON=python3.12 run")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
	@$(BIN)/python -m compileall -q geoplace_web locator
	@touch $@
