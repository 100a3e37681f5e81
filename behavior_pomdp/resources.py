"""Where the files that ship beside the code are on this machine."""

from pathlib import Path

from behavior_pomdp.errors import SetupError


def share_path(relative: str) -> Path:
    """The shipped file or folder `relative`, such as "config/behavior_pomdp.yaml".

    A checkout keeps these beside the Python package. pip and colcon put them in
    share/behavior_pomdp under the prefix that also holds the package.
    """
    above = Path(__file__).parents[1:]
    for folder in (above[0], *(prefix / "share" / "behavior_pomdp" for prefix in above)):
        if (folder / "package.xml").is_file() and (folder / relative).exists():
            return folder / relative
    raise SetupError(f"{relative} is missing from this installation. Install the package again.")
