# Each target sets up what it needs in .venv. Only Python 3.11 or later and make must be there,
# and for `lint` also Node.js 18 or later with npm.
# On macOS and Ubuntu 22.04, `python3` is too old, so try other names too. tomllib came with 3.11.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import tomllib' 2>/dev/null && echo $$name && break; done)
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)
BIN := .venv/bin
# The pins were tested on Linux. Some have no wheel for a Mac, where pip must be free to take an older release.
PINS := $(if $(filter Linux,$(shell uname)),--constraint constraints.txt)
INSTALL := $(BIN)/python -m pip install --quiet --prefer-binary $(PINS) --editable
NODE_BIN := node_modules/.bin
VENDOR := src/enginear/service/static/vendor
WORKERS ?= 2
# A file stays with one worker, so that the models and servers that its tests share are made once.
PYTEST := $(BIN)/pytest -n $(WORKERS) --dist loadfile

.PHONY: demo install test test-quick lint lint-python lint-app vendor catalogues

demo: .venv/installed
	$(BIN)/enginear demo

install: .venv/installed-all

test: .venv/installed-dev
	$(PYTEST)

test-quick: .venv/installed-dev
	$(PYTEST) -m "not slow and not browser"

lint: lint-python lint-app

lint-python: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-app: node_modules/installed .venv/installed-dev
	$(BIN)/python types/api_schema.py | $(NODE_BIN)/json2ts --unreachableDefinitions --no-additionalProperties > types/api.generated.d.ts
	$(NODE_BIN)/biome check --error-on-warnings
	$(NODE_BIN)/tsc --project tsconfig.json
	$(NODE_BIN)/tsc --project types/tsconfig.workers.json

# Brings the translations into step with the source. `make catalogues NEW=fr` starts a language.
catalogues: .venv/installed-dev
	$(BIN)/python tools/catalogues.py $(NEW)

# Copies the app's libraries at the versions in package.json. Each .d.ts points tsc at the package's own types.
vendor: node_modules/installed
	rm -rf $(VENDOR)
	mkdir -p $(VENDOR)/uplot $(VENDOR)/qr
	cp $(addprefix node_modules/uplot/,LICENSE dist/uPlot.esm.js dist/uPlot.min.css) $(VENDOR)/uplot
	echo 'export { default } from "uplot";' > $(VENDOR)/uplot/uPlot.esm.d.ts
	cp $(addprefix node_modules/qr/,LICENSE-MIT decode.js index.js) $(VENDOR)/qr
	echo 'export * from "qr/decode.js";' > $(VENDOR)/qr/decode.d.ts
	for name in uplot qr; do node -p "require('./node_modules/$$name/package.json').version" > $(VENDOR)/$$name/VERSION; done

node_modules/installed: package.json
	npm install --include=dev --no-audit --no-fund
	touch $@

# Debian and Ubuntu ship ensurepip in a package of its own. Without it, venv leaves a python but no pip.
$(BIN)/pip:
	$(if $(PYTHON),,$(error enginear needs Python 3.11 or later. Install it, or set PYTHON to its path))
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -y -qq $(notdir $(PYTHON))-venv; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	touch $@
