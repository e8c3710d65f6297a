PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --no-deps
LOCK := $(BIN)/uv pip compile --quiet pyproject.toml --extra server --universal --python-version 3.11 \
	--generate-hashes --no-header --no-annotate

PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# Something of every package, with no browser and no second server.
QUICK_TESTS := test_imports.py test_project.py stoat_common accounts dashboard \
	stoat_client/fingerprints stoat_client/wiring stoat_client/test_commands.py \
	streams/concurrency streams/live streams/log streams/tenancy \
	memories/test_changing.py memories/test_recording.py memories/search/test_recall.py memories/anchors/test_sync.py \
	plans/format plans/test_claims.py plans/test_decisions.py plans/test_editing.py plans/test_gates.py \
	stoat_server/api/test_mcp.py stoat_server/api/test_rest.py stoat_server/administration/test_api.py
# Those that drive a browser, or start and stop whole deployments.
SYSTEM_TESTS := browser docker benchmarks/test_faults.py stoat_server/hosting/up

.PHONY: up test test-system test-quick test-agents faults lint reference lock

# `exec`, so that a signal meant for the recipe reaches the server.
up: .venv/server.installed
	@exec $(BIN)/stoat-server up --stop-with-parent $(ARGS)

test: .venv/dev.installed
	$(PYTEST) $(addprefix --ignore=tests/,$(SYSTEM_TESTS)) $(ARGS)

test-system: .venv/dev.installed
	$(PYTEST) $(addprefix tests/,$(SYSTEM_TESTS)) $(ARGS)

test-quick: .venv/dev.installed
	$(PYTEST) $(addprefix tests/,$(QUICK_TESTS)) $(ARGS)

test-agents: .venv/dev.installed
	$(BIN)/pytest tests/agents $(ARGS)

faults: .venv/dev.installed
	$(BIN)/python -m benchmarks.faults $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/dev.installed
	$(BIN)/python -m docs.reference

lock: .venv/dev.installed
	$(LOCK) --group build --output-file requirements/server.txt
	$(LOCK) --group dev --output-file requirements/dev.txt

# Without that variable, macOS tells some Pythons that it is 10.16.
.venv/pyvenv.cfg:
	@SYSTEM_VERSION_COMPAT=0 $(PYTHON) -I stoat_server/platforms.py
	$(PYTHON) -m venv .venv

.venv/%.installed: requirements/%.txt pyproject.toml .venv/pyvenv.cfg
	@echo "Installing Python packages into .venv"
	@$(INSTALL) --require-hashes --requirement $<
	@$(INSTALL) --quiet --no-build-isolation --editable .
	@touch $@
