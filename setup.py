"""The pip build. CMakeLists.txt generates the messages, as it does for colcon.

Where no ROS wheels exist to generate them with, the package is built without messages: every
command that needs no running ROS still works.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "behavior_pomdp"
SOURCE = Path(__file__).resolve().parent
# The same condition as on the build requirements in pyproject.toml.
HAS_ROS_WHEELS = sys.platform == "linux" and platform.machine() == "x86_64"


def install_with_cmake(prefix: Path) -> None:
    """Build against the ROS wheels, and install under `prefix` with the Python in python/."""
    import ament_package

    ros = str(Path(ament_package.__file__).parents[4])
    environment = {**os.environ, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": prefix,
        "PYTHON_INSTALL_DIR": "python",
        "Python3_EXECUTABLE": sys.executable,
        "SCRIPT_INTERPRETER": "/usr/bin/env python3",
        "WEIGHTS_DIR": SOURCE / "weights",
    }
    with tempfile.TemporaryDirectory() as build:
        configure = ["-S", SOURCE, "-B", build, "-G", "Ninja", "-Wno-dev"]
        configure += [f"-D{name}={value}" for name, value in options.items()]
        for arguments in (configure, ["--build", build], ["--install", build, "--strip"]):
            subprocess.run(["cmake", *arguments], env=environment, check=True)


def data_files(root: Path, patterns: list[str], under: str = "") -> list[tuple[str, list[str]]]:
    """The files in `root` that match, as setuptools lists what goes under the install prefix."""
    found = (path for pattern in patterns for path in root.glob(pattern) if path.is_file())
    return [(str(under / path.parent.relative_to(root)), [os.path.relpath(path)]) for path in found]


class BuildMessages(build_ext):
    """Add what CMake makes to the wheel."""

    def run(self) -> None:
        stage = Path(self.build_temp, "stage").resolve()
        shutil.rmtree(stage, ignore_errors=True)
        install_with_cmake(stage)
        self.distribution.data_files = data_files(stage, ["lib/**/*", "share/**/*"])

        site = Path(self.build_lib)
        if self.editable_mode:
            site = Path(self.get_finalized_command("install").install_lib)
            # On sys.path, the sources take precedence over the generated parts and then find them.
            (site / f"{PACKAGE}.pth").write_text(f"{SOURCE}\n")
            self.run_command("install_data")
        for folder, (file,) in data_files(stage / "python", ["*/*.so", "*/msg/*.py", "*/srv/*.py"]):
            (site / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, site / folder)

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


subprocess.run([sys.executable, SOURCE / "cmake/fetch_weights.py", SOURCE / "weights"], check=True)
setup(
    version=ElementTree.parse(SOURCE / "package.xml").findtext("version"),
    cmdclass={"build_ext": BuildMessages},
    ext_modules=[Extension(f"{PACKAGE}.msg", sources=[])] if HAS_ROS_WHEELS else [],
    data_files=data_files(SOURCE, ["package.xml", "config/**/*", "weights/*"], f"share/{PACKAGE}"),
)
