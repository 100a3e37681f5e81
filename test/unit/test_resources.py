import subprocess
import sys

import pytest

from behavior_pomdp import resources
from behavior_pomdp.errors import SetupError
from behavior_pomdp.nodes.support.isolation import isolated_environment


def test_a_checkout_finds_its_own_files():
    assert "ros__parameters" in resources.share_path("config/behavior_pomdp.yaml").read_text()
    with pytest.raises(SetupError, match="config/absent"):
        resources.share_path("config/absent.yaml")


@pytest.mark.parametrize(
    "site", ["lib/python3.12/site-packages", "local/lib/python3.10/dist-packages", "."]
)
def test_an_install_finds_the_files_under_its_prefix(tmp_path, monkeypatch, site):
    share = tmp_path / "share" / "behavior_pomdp"
    (share / "config").mkdir(parents=True)
    (share / "package.xml").touch()
    (tmp_path / site / "config").mkdir(parents=True)  # Some other package's.
    monkeypatch.setattr(resources, "__file__", tmp_path / site / "behavior_pomdp" / "resources.py")
    assert resources.share_path("config") == share / "config"


@pytest.mark.parametrize("writable", [True, False])
def test_ros_starts_with_or_without_a_writable_home(tmp_path, writable):
    home, temporary = tmp_path / "home", tmp_path / "temporary"
    temporary.mkdir()
    # A file in the folder's place is unwritable even to root.
    home.mkdir() if writable else home.touch()
    environment = {**isolated_environment(), "HOME": str(home), "TMPDIR": str(temporary)}
    for name in ("ROS_HOME", "ROS_LOG_DIR"):
        environment.pop(name, None)
    script = "from behavior_pomdp.nodes.support.host import ros_running\nwith ros_running([]): pass"
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=120)
    [log] = tmp_path.rglob("*.log")
    assert log.parent == (home / ".ros" / "log" if writable else temporary)
