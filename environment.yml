# Gazebo Ionic and its Python bindings, for `make sim-install`.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - gz-sim9
  - gz-msgs11-python
  - gz-transport14-python
  # With an older SQLite the physics engine fails to load, and nothing says so.
  - sqlite>=3.50
