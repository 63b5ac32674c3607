# Every target sets up what it needs. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pictures browser

run: .venv/app
	$(BIN)/descent-lab $(OPTIONS)

test: .venv/tools browser
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(OPTIONS)

lint: .venv/tools node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npm run --silent lint

bench: .venv/tools browser
	$(BIN)/python -m benchmarks $(OPTIONS)

pictures: .venv/tools browser
	$(BIN)/python -m benchmarks.readme_animation

browser: .venv/tools
	@sh .ci/get-browser $(BIN)

.venv/app: requirements.txt constraints.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/tools: .venv/app requirements-dev.txt
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement requirements-dev.txt
	touch $@

node_modules/.installed: package.json
	npm install --silent --no-audit --no-fund
	touch $@
