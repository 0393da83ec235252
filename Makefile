PYTHON ?= python3
# Many tests wait for real crawls, so there are more workers than cores.
WORKERS ?= $(shell n=$$(getconf _NPROCESSORS_ONLN); echo $$((n > 6 ? 8 : n + 2)))
BIN := .venv/bin
READY := .venv/.ready
REPLAYWEBPAGE := 2.5.3

.PHONY: app demo test test-slow test-spark lint docs translations picture install up bench redis chromium replaywebpage

demo: $(READY) chromium
	$(BIN)/archiver demo

app: $(READY) chromium
	$(BIN)/archiver demo --serve

up: $(READY)
	$(BIN)/archiver schedule up

# The others need data, or take long: see benchmarks/README.md.
BENCHMARKS := $(filter-out __init__ soak render_soak search_scale search_headings focus_harvest crawl_orders,$(basename $(notdir $(wildcard benchmarks/*.py))))
bench: $(READY)-dev
	set -e; for name in $(BENCHMARKS); do echo "$$name"; $(BIN)/python -m benchmarks.$$name; done

docs: $(READY)-dev
	$(BIN)/mkdocs build --strict

test: $(READY)-dev redis chromium
	$(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder

# archiver sets up its own pywb, and the tests find it on the PATH.
test-slow: $(READY)-dev redis chromium replaywebpage
	wayback=$$($(BIN)/python -c 'from archiver.curation.replay.environment import find_wayback; print(find_wayback(None, str))') && \
	PATH="$$PATH:$${wayback%/*}" $(BIN)/pytest -n $(WORKERS) --slow -m slow

test-spark: $(READY)-spark
	$(BIN)/pytest --spark -m spark tests/analysis/linking

lint: $(READY)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs gettext. `make translations APP=sites` does one part of the web app.
translations: $(READY)-dev
	$(BIN)/python -m archiver.ui.base.catalogs $(APP)

picture: $(READY)-dev chromium
	ARCHIVER_SCREENS=.venv/screens $(BIN)/pytest --slow tests/ui/test_month.py
	cp .venv/screens/inbox-1280.png docs/images/app.png

install: $(READY)

# Without it, the tests that need Redis are skipped, and say how to get it.
redis:
	@command -v redis-server >/dev/null || command -v valkey-server >/dev/null || .ci/install redis-server || true

# Without it, the demo shows what a harvest then lacks, and the tests that render pages are skipped.
chromium: $(READY)
	@$(BIN)/python -c 'import sys; from archiver.browser import find_chromium; sys.exit(not find_chromium())' || \
	  .ci/install chromium-headless-shell || \
	  echo "Going on without Chromium. On Debian, get it with: sudo apt-get install chromium-headless-shell"

# Only its two built scripts are needed, so none of its dependencies are installed.
replaywebpage: $(READY)
	@command -v npm >/dev/null || .ci/install npm || true
	@grep -qs '"version": "$(REPLAYWEBPAGE)"' .venv/replaywebpage/package.json || { \
	  mkdir -p .venv/replaywebpage && cd .venv/replaywebpage && \
	  tar -xzf "$$(npm pack --silent replaywebpage@$(REPLAYWEBPAGE))" --strip-components=1; } || true

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "archiver needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -Bc 'import archiver'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e '.[app]'
	touch $@

$(READY)-dev: $(READY) requirements-dev.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -c requirements-dev.txt -e '.[dev]'
	touch $@

$(READY)-spark: $(READY)-dev requirements-spark.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -c requirements-spark.txt -e '.[spark]'
	touch $@
