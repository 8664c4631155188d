# Needs only Python 3.11 or later and make.
#   make                  every table and figure, and results/report.html
#   make draw_NAME        one figure; `make list` names them
#   make sweep | tables   the grid alone | every table
#   make paper            the same as `make`, on the larger grids of configs/paper.yaml
#   make audit            recompute results/ independently
#   make docs             the manual as a site, in build/site
# ARGS goes to Snakemake, as in: make sweep ARGS="--configfile mine.yaml"

PYTHON ?= python3
NEWEST_PYTHON ?= $(PYTHON)
VENV ?= .venv
PEERS := .venv-peers
BIN := $(VENV)/bin
LOCK := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate
MANUAL := README.md CHANGELOG.md LICENSE docs examples/*.md examples/paper/article.tex results/published \
	benchmarks/README.md benchmarks/results.csv
README_FIGURES := $(sort $(shell grep -rhoE 'results/published/figures/[A-Za-z0-9_]+\.[a-z]+' README.md docs))

# uv is quick, but does not read pip's settings; where only pip can reach an index, pip does the work.
define install
@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Set PYTHON to Python 3.11 or later.")'
$(PYTHON) -m venv $(@D)
sed -n '/^uv==/,/[^\\]$$/p' requirements.lock > $(@D)/uv.txt
$(@D)/bin/pip install --quiet --require-hashes -r $(@D)/uv.txt
$(@D)/bin/uv pip install --quiet --python $(@D) --system-certs --require-hashes --compile-bytecode -r $(1) \
	|| $(@D)/bin/pip install --quiet --require-hashes -r $(1)
$(@D)/bin/uv pip install --quiet --python $(@D) --offline --no-deps --no-build-isolation --editable .
$(@D)/bin/python -m compileall -q src
touch $@
endef

# In a new environment: the libraries at one end of their declared ranges, then the tools that tests need.
define test_range
rm -rf build/$@
$(BIN)/uv venv --quiet --python $(1) build/$@/env
$(BIN)/uv pip install --quiet --python build/$@/env --system-certs --compile-bytecode --resolution $(2) \
	-r pyproject.toml --extra graphs --extra molecules
$(BIN)/uv pip install --quiet --python build/$@/env --system-certs --editable '.[test]'
build/$@/env/bin/kentropy run --directory build/$@/tiny --configfile configs/tiny.yaml
build/$@/env/bin/kentropy audit build/$@/tiny/results
build/$@/env/bin/pytest -n 2 $(ARGS)
endef

.PHONY: all sweep tables paper audit list setup test lint docs bench publish lock
.PHONY: test-pipeline test-paper test-install test-cluster test-versions test-lowest test-newest test-generic-cpu
.DELETE_ON_ERROR:

all sweep tables: setup
	$(BIN)/kentropy run $@ $(ARGS)

draw_%: setup
	$(BIN)/kentropy run $@ $(ARGS)

paper: setup
	$(BIN)/kentropy run $(ARGS) --configfile configs/paper.yaml

audit: setup
	$(BIN)/kentropy audit $(ARGS)

list: setup
	@$(BIN)/snakemake --list-target-rules $(ARGS) | grep '^draw_'

setup: $(VENV)/installed

$(VENV)/installed: requirements.lock pyproject.toml
	$(call install,requirements.lock)

$(PEERS)/installed: benchmarks/peers.lock pyproject.toml
	$(call install,benchmarks/peers.lock)

$(PEERS)/sentences: benchmarks/sentences.txt $(PEERS)/installed
	$(PEERS)/bin/pip install --quiet -r $<
	touch $@

# The pipeline goes first, so that the tests find its code compiled.
test: lint docs test-pipeline
	$(BIN)/pytest -n 2

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The pages link to one another as they lie in the repository, so the site is built from a copy of that layout.
docs: setup
	rm -rf build/manual
	mkdir -p build/manual
	tar cf - $(MANUAL) | tar xf - -C build/manual
	$(BIN)/mkdocs build

test-pipeline: setup
	$(BIN)/kentropy run --directory build/tiny --configfile configs/tiny.yaml
	$(BIN)/kentropy audit build/tiny/results

test-install: setup
	$(BIN)/pytest -m install tests/install

# Needs TeX Live and Poppler, and says how to install them.
test-paper: setup
	$(BIN)/pytest -m latex tests/paper $(ARGS)

test-versions: test-lowest test-newest test-generic-cpu

test-lowest: setup
	$(call test_range,$(PYTHON),lowest-direct)

test-newest: setup
	$(call test_range,$(NEWEST_PYTHON),highest)

# The searches and exact solvers, compiled without this processor's wide vectors and fused arithmetic.
test-generic-cpu: setup
	NUMBA_CPU_NAME=generic NUMBA_CPU_FEATURES= $(BIN)/pytest -n 2 tests/core tests/exact tests/test_methods.py

# Needs Linux, Slurm and MUNGE: see docs/clusters.md.
test-cluster: setup
	PATH="$(abspath $(BIN)):$$PATH" tests/cluster/run.sh

bench: $(PEERS)/sentences
	$(PEERS)/bin/python -m benchmarks $(ARGS)

publish: all
	rm -rf results/published
	mkdir -p results/published/tables results/published/figures
	cp results/tables/* results/published/tables
	$(if $(README_FIGURES),cp $(subst /published,,$(README_FIGURES)) results/published/figures)

lock: setup
	$(LOCK) --extra dev --output-file requirements.lock
	$(LOCK) benchmarks/peers.in --extra molecules --extra graphs --output-file benchmarks/peers.lock
