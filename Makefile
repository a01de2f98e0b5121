PYTHON ?= python3
# Another Python needs a folder of its own, as in: make test PYTHON=python3.14 VENV=.venv/3.14
VENV := .venv
BIN := $(VENV)/bin
# A sandbox cannot write bytecode, and without any it would compile the SDK at every start.
COMPILE := $(BIN)/python -m compileall -q sdk sandbox platform
# Many tests wait on other processes, so a worker more than there are cores finishes sooner.
# In the folders' own order the long tests start first.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder
COMPOSE ?= $(shell docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)

.PHONY: run test test-slow test-lowest test-windows lint core check-core install dev dev-lowest up down

# Serve the whole arena. Options go in ARGS, as in: make run ARGS="--port 9000"
run: install
	@$(COMPILE)
	@exec $(BIN)/raurau serve $(ARGS)

test: dev
	@$(COMPILE)
	$(PYTEST) -m "not slow" $(ARGS)

# Compose, installs, a whole contest, every page, the benchmarks in small, and killing workers,
# Redis, PostgreSQL and Docker.
test-slow: dev $(VENV)/installed-core $(VENV)/installed-benchmarks
	@$(COMPILE)
	$(PYTEST) -m slow $(ARGS)

# With the lowest version of each dependency that pyproject.toml allows.
test-lowest: dev-lowest
	$(MAKE) test VENV=$(VENV)/lowest

dev-lowest:
	@mkdir -p $(VENV)/lowest
	$(PYTHON) .ci/lowest.py > $(VENV)/lowest/constraints.txt
	$(MAKE) dev VENV=$(VENV)/lowest CONSTRAINTS="--constraint $(VENV)/lowest/constraints.txt"

# The tests of what authors use. WINDOWS_PYTHON is a command for Windows' Python, such as
# `wine python.exe`, in which this checkout is installed with its extra dev.
WINDOWS_TESTS := tests/sdk $(wildcard tests/platform/test_cli_*.py) \
  $(patsubst %,tests/platform/test_%.py,hand_ins review fetch similarity) \
  $(patsubst %,tests/sandbox/test_%.py,uploads matches benching clocks)
test-windows:
	$(if $(WINDOWS_PYTHON),,$(error Name Windows' Python, as in: make test-windows WINDOWS_PYTHON=py))
	$(WINDOWS_PYTHON) -m pytest -m "not slow" $(WINDOWS_TESTS) $(ARGS)

lint: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The committed .wasm files of the simulator, the master and the review. Run it after any change to the C files.
SIM := sdk/raurau/sim
MASTER := sandbox/raurau_sandbox/master
REVIEW := platform/raurau_platform/review
BUILD_WASM := $(BIN)/python -m ziglang cc -target wasm32-freestanding -std=c11 -O3 -flto \
  -Wall -Wextra -Werror -nostdlib -s -Wl,--no-entry -ffp-contract=off \
  -mcpu=mvp+bulk_memory+sign_ext+simd128+nontrapping_fptoint -Wl,-z,stack-size=131072
BUILD_CORE := $(BUILD_WASM) -fno-vectorize -fno-slp-vectorize \
  $(SIM)/exports.c $(sort $(wildcard $(SIM)/core/*.c))
BUILD_MASTER := $(BUILD_WASM) -I$(SIM)/core \
  $(sort $(wildcard $(MASTER)/core/*.c $(SIM)/core/*.c))
BUILD_REVIEW := $(BUILD_WASM) -I$(SIM)/core \
  $(sort $(wildcard $(REVIEW)/core/*.c $(SIM)/core/*.c))

core: $(VENV)/installed-core
	$(BUILD_CORE) -o $(SIM)/core.wasm
	$(BUILD_MASTER) -o $(MASTER)/bot/master.wasm
	$(BUILD_REVIEW) -o $(REVIEW)/imitation.wasm
	@chmod a-x $(SIM)/core.wasm $(MASTER)/bot/master.wasm $(REVIEW)/imitation.wasm

check-core: $(VENV)/installed-core
	$(BUILD_CORE) -o $(VENV)/core.wasm
	@cmp $(VENV)/core.wasm $(SIM)/core.wasm || { echo "core.wasm is stale: run make core"; exit 1; }
	$(BUILD_MASTER) -o $(VENV)/master.wasm
	@cmp $(VENV)/master.wasm $(MASTER)/bot/master.wasm \
	  || { echo "master.wasm is stale: run make core"; exit 1; }
	$(BUILD_REVIEW) -o $(VENV)/imitation.wasm
	@cmp $(VENV)/imitation.wasm $(REVIEW)/imitation.wasm \
	  || { echo "imitation.wasm is stale: run make core"; exit 1; }

# PostgreSQL, Redis, the site, the scheduler and Celery workers. More of them: ARGS="--scale worker=3"
up: .env
	$(COMPOSE) up --build --detach --wait $(ARGS)
	@$(COMPOSE) logs --no-log-prefix --tail 3 web

down:
	$(COMPOSE) down

install: $(VENV)/installed
dev: $(VENV)/installed-dev

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing into $(VENV) ..."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing into $(VENV), with the tools for tests ..."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]" $(CONSTRAINTS)
	@touch $@ $(VENV)/installed

$(VENV)/installed-core $(VENV)/installed-benchmarks: $(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	@echo "Installing the extra $* into $(VENV) ..."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

# The database's password is made here, so that there is no default one.
.PHONY: .env
.env:
	@grep -qs '^POSTGRES_PASSWORD=' .env || (umask 077; \
	  printf '\nPOSTGRES_PASSWORD=%s\n' "$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >> .env)
