# Every target works alone on a fresh clone. `make help` lists them.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Further requirements for this environment, such as "numpy<2".
PINS ?=
# Arguments for the demo, the tests or the benchmarks: make test ARGS="-k bags".
ARGS ?=

# The environment has a ROS of its own, which must not mix with one that the shell has sourced.
ifdef ROS_DISTRO
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH RMW_IMPLEMENTATION ROS_DISTRO
endif
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: install demo test lint bench starter test-pythons help

install: $(VENV)/installed ## build .venv; source edits take effect at once

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# The folders are listed too, so that removing a message also rebuilds.
$(VENV)/installed: CMakeLists.txt package.xml pyproject.toml setup.py requirements.txt \
		constraints.txt $(wildcard cmake/* msg msg/* srv srv/*) | $(BIN)/python
	@echo "Installing into $(VENV) and compiling. This takes about two minutes."
	$(PIP) --editable ".[ros,ros-test,dev]" $(PINS)
	$(BIN)/python -m behavior_pomdp.sim.precompile
	@touch $@

demo: install ## train on a generated operator and drive a simulated base
	$(BIN)/behavior-pomdp demo $(ARGS)

# A file's tests share fixtures, and so stay together. ARGS="-n 0" runs everything in one process.
test: install ## run the tests
	$(BIN)/python -m pytest -n auto --maxprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install ## check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(VENV)/peers: $(VENV)/installed
	$(PIP) --editable ".[bench]"
	@touch $@

# MediaPipe brings a second OpenCV, so it lives apart. Where it has no wheel, the rest still runs.
.venv-mediapipe/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet mediapipe==0.10.14 && touch $@ || rm -r $(@D)

bench: $(VENV)/peers .venv-mediapipe/installed ## measure beside the peers, into docs/benchmarks.md
	$(BIN)/python -m benchmarks $(ARGS)

PYTHON_OLD ?= python3.10
PYTHON_NEW ?= python3.12
test-pythons: ## test on Python 3.10 with NumPy 1 and OpenCV 4, and on 3.12 with NumPy 2
	$(MAKE) test PYTHON=$(PYTHON_OLD) VENV=.venv-old PINS='"numpy<2" "opencv-python-headless<5"'
	$(MAKE) test PYTHON=$(PYTHON_NEW) VENV=.venv-new PINS='"numpy>=2"'

starter: install ## build the shipped model again, from generated body movement
	$(BIN)/python -m behavior_pomdp.training.starter config/starter.npz

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 14

-include sim.mk
