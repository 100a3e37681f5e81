"""Finding the storage files of a bag. Its metadata may be lost or out of date."""

import re
from pathlib import Path

import yaml

from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.files import natural_key, visible_entries

METADATA = "metadata.yaml"
_STORAGE_NAME = re.compile(r"(.*?)(?:_(\d+))?\.(?:db3|mcap)(?:\.zstd?)?", re.IGNORECASE | re.DOTALL)


def is_storage_name(name: str) -> bool:
    """Whether a file is named as rosbag2 names its storage."""
    return bool(_STORAGE_NAME.fullmatch(name))


def find_parts(folder: Path) -> list[Path]:
    """The storage files of a bag folder in recording order, with any that are missing."""
    present = [entry.name for entry in visible_entries(folder) if is_storage_name(entry.name)]
    # `ros2 bag play` leaves an unpacked twin beside a compressed file; so does a power cut.
    by_stem = {_unpacked_name(name): name for name in sorted(present, reverse=True)}
    listed = [
        name if name in present else by_stem.get(_unpacked_name(name), name)
        for name in _listed_names(folder / METADATA)
    ]
    if any(name in present for name in listed):
        return [folder / name for name in listed]
    if not by_stem:
        raise InputError(
            f"{folder} is not a bag: it holds no .db3 or .mcap file; name each bag in it, or "
            "make one of its clips with `import-clips`"
        )
    names = sorted(by_stem.values(), key=natural_key)
    matches = [match for name in names if (match := _STORAGE_NAME.fullmatch(name))]
    if len({match[1] for match in matches}) > 1:
        raise InputError(f"{folder} holds several recordings: give one of {', '.join(names)}")
    numbers = {int(match[2]) for match in matches if match[2]}
    gaps = [number + 1 for number in sorted(numbers)[:-1] if number + 1 not in numbers]
    names += [f"{matches[0][1]}_{gap}{Path(_unpacked_name(names[0])).suffix}" for gap in gaps]
    return [folder / name for name in sorted(names, key=natural_key)]


def _unpacked_name(name: str) -> str:
    return re.sub(r"\.zstd?$", "", name)


def _listed_names(metadata: Path) -> list[str]:
    """Only the list of files is taken from the metadata; the files themselves give the rest."""
    try:
        root = yaml.load(metadata.read_bytes(), yaml.BaseLoader)
        paths = root["rosbag2_bagfile_information"]["relative_file_paths"]
        return list(dict.fromkeys(Path(path).name for path in paths))
    except (OSError, yaml.YAMLError, KeyError, TypeError, RecursionError):
        return []
