# Gazebo: see docs/simulation.md. SIM_DIR chooses where its 3 GB go.
SIM_DIR ?= .sim
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
SIM_VENV := $(SIM_DIR)/venv

.PHONY: sim-install sim sim-test sim-gif

$(SIM_DIR)/bin/gz: environment.yml
	@test -n "$(CONDA)" || { echo "Gazebo comes from conda-forge, which needs micromamba, mamba" \
		"or conda. Install one: https://mamba.readthedocs.io" >&2; exit 1; }
	@echo "Installing Gazebo into $(SIM_DIR). It takes 3 GB."
	$(CONDA) env $(if $(wildcard $(SIM_DIR)/conda-meta),update,create --yes) --quiet \
		--prefix $(abspath $(SIM_DIR)) --file environment.yml
	@touch $@

# The ROS wheels bring libraries that Gazebo has too, so they get an environment inside Gazebo's.
$(SIM_VENV)/pyvenv.cfg: | $(SIM_DIR)/bin/gz
	$(SIM_DIR)/bin/python -m venv --system-site-packages $(SIM_VENV)

sim-install: $(SIM_VENV)/pyvenv.cfg ## install Gazebo into .sim, or into SIM_DIR
	@$(MAKE) --no-print-directory --silent install VENV=$(SIM_VENV)

sim: sim-install ## watch a robot follow a figure in Gazebo
	$(SIM_VENV)/bin/behavior-pomdp sim $(ARGS)

sim-test: sim-install ## check the closed loop in Gazebo
	$(SIM_VENV)/bin/python -m pytest test/sim/closed_loop.py $(ARGS)

sim-gif: sim-install ## make docs/drive.gif again
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	$(SIM_VENV)/bin/behavior-pomdp sim --video -o "$$folder" $(ARGS) && \
	$(SIM_VENV)/bin/python -m behavior_pomdp.sim.gazebo.animation "$$folder/drive.mp4" docs/drive.gif
