# make book   the site, in _build/html        make lab    your own copies, in JupyterLab
# make test   everything that CI checks       make bench  us against the peers
# make sync   pair notebooks, clear outputs   STRICT=1    missing data or programs are failures
# make firefox   the browser tests in Firefox, where `make test` uses Chromium

PYTHON ?= python3
# Inside the environment of environment.yml, use it. Otherwise make one here.
ENV := $(if $(filter lymphlib,$(notdir $(CONDA_PREFIX))),$(CONDA_PREFIX),.venv)
BIN := $(ENV)/bin
INSTALL ?= $(BIN)/python -m pip install
READY := $(ENV)/.lymphlib-ready
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto
NO_SKIPS := $(if $(STRICT),--no-skips)

ifneq ($(wildcard ../shared/data),)
export LYMPHLIB_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: book test test-library test-package test-site firefox lint lab bench sync

book: $(READY)
	$(BIN)/lymphlib build $(if $(STRICT),--strict)

# The checks run side by side, so that no core idles while mypy, pip or Sphinx uses only one.
test: $(READY)
	$(if $(STRICT),$(BIN)/lymphlib fetch)
	$(MAKE) --no-print-directory --jobs 3 lint test-library test-site test-package

test-library: $(READY)
	$(PYTEST) --dist loadfile $(NO_SKIPS) -m "not site and not package"

test-package: $(READY)
	$(PYTEST) -n 0 --doctest-modules lymphlib
	$(PYTEST) -n 0 $(NO_SKIPS) -m package

test-site: book
	$(PYTEST) $(NO_SKIPS) -m site

firefox: book
	$(PYTEST) -m site --firefox tests/site

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	PATH="$(abspath $(BIN)):$$PATH" lymphlib lab

bench: $(READY)
	$(BIN)/python -m pip install --quiet -c constraints.txt -r benchmarks/requirements.txt
	test -x .venv-mhn/bin/python || $(PYTHON) -m venv .venv-mhn
	.venv-mhn/bin/python -m pip install --quiet -r benchmarks/requirements-mhn.txt
	$(BIN)/python -m benchmarks $(ONLY)

sync: $(READY)
	$(BIN)/lymphlib tidy

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(ENV)
	$(INSTALL) --quiet -c constraints.txt -e ".[lab,dev]"
	touch $@
