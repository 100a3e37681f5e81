"""Imports point one way, so that the maths needs neither ROS, files nor a terminal."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "behavior_pomdp"

# A part is a module or subpackage of behavior_pomdp. It may import its own layer and those before.
BASICS = {"arrays", "compiled", "errors", "gaussians", "limits", "resources"}
PURE = {"vision", "displays", "decision", "driving", "arl"}
# These folders of the avatar's are no maths, and rank with the part that does their kind of work.
RANKED_AS = {("arl", "files"): "storage", ("arl", "generated"): "sim"}
LAYERS = [
    BASICS,
    PURE,
    {"model"},
    {"storage", "__init__"},
    {"pipeline", "training", "api", "evaluation"},
    {"nodes", "sim", "experiments", "msg", "srv"},
    {"cli", "__main__"},
]
RANKS = {part: index for index, layer in enumerate(LAYERS) for part in layer}
SHIPPED_NETWORKS = Path("vision/body/weights.py")
FILES_AND_TERMINAL = {"argparse", "csv", "os", "pathlib", "rosbags", "shutil", "tqdm", "yaml"}


def part_of(names):
    return RANKED_AS.get(tuple(names[:2]), names[0])


def rank(part):
    """A part that is not listed stands beside `training`, out of reach of the maths and storage."""
    return RANKS.get(part, RANKS["training"])


def imported(module, source):
    """The dotted names that `source` imports anywhere, even inside a function."""
    package = ".".join(("behavior_pomdp", *module.parts[:-1]))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def is_ros(name):
    top = name.split(".")[0]
    ours = name.startswith(("behavior_pomdp.msg", "behavior_pomdp.srv"))
    return ours or top in {"rclpy", "ament_index_python"} or top.endswith(("_msgs", "_srvs"))


def faults(module, source):
    """What the module at this path in the package imports but may not."""
    part = part_of(module.with_suffix("").parts)
    may_use_ros = part == "nodes" or (part == "sim" and "bridge" in module.stem)
    for name in imported(module, source):
        top, *inner = name.split(".")
        upwards = top == "behavior_pomdp" and inner and rank(part_of(inner)) > rank(part)
        impure = part in PURE and top in FILES_AND_TERMINAL and module != SHIPPED_NETWORKS
        if upwards or impure or top == "benchmarks" or (is_ros(name) and not may_use_ros):
            yield f"{module} imports {name}"


def test_imports_point_one_way():
    modules = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
    assert Path("cli/main.py") in modules
    assert [fault for m in modules for fault in faults(m, (PACKAGE / m).read_bytes())] == []


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("vision/zernike.py", "from behavior_pomdp.storage.media.clips import read_clip"),
        ("vision/zernike.py", "from ..storage import clips"),
        ("decision/task.py", "def load():\n    import yaml"),
        ("storage/models.py", "from behavior_pomdp import training"),
        ("training/learning.py", "import behavior_pomdp.cli.console"),
        ("cli/run.py", "import rclpy"),
        ("storage/bags/reader.py", "from sensor_msgs.msg import Image"),
    ],
)
def test_a_wrong_import_is_found(module, source):
    assert len(list(faults(Path(module), source))) == 1
