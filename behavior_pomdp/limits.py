"""The largest inputs accepted. Each is well above real use; docs/formats.md lists them."""

from behavior_pomdp.errors import InputError

MEBIBYTE = 2**20

PICTURE_SIDE = 8192
"""Pixels along either side of a picture."""
MESSAGE_BYTES = 512 * MEBIBYTE
"""One message or MCAP chunk of a bag, unpacked."""
MODEL_BYTES = 256 * MEBIBYTE
"""All the contents of a model file, unpacked."""
MODEL_HEADER_BYTES = 4 * MEBIBYTE
"""Its header.json. Parsed, JSON can take thirty times its size."""
MODEL_ARRAYS = 4096
YAML_BYTES = MEBIBYTE
YAML_VALUES = 200_000
"""Values in a YAML file, counting an alias each time it is used."""
YAML_DEPTH = 32
TRACK_BYTES = 256 * MEBIBYTE
TRACK_CHANNELS = 128
ACTIONS = 64
"""Different actions in a training bag."""
TAKES = 5000
"""Takes that one model learns from."""
DISPLAYS = 128
"""Displays that learning starts from."""
ACTION_NAME_LENGTH = 60
"""Characters in a name that `teach` has to show."""
GUIDED_TAKES = 100
"""Takes of each gesture in one sitting of `teach`."""
TASK_RULES = 256
"""Rules for one variable of a task, or for its rewards."""
TASK_VALUES = 256
"""Values of one variable of a task."""
POMDP_BYTES = 16 * MEBIBYTE
POMDP_NAMES = 100_000
"""States, actions or observations of a .pomdp file."""
POMDP_CELLS = 30_000_000
"""Entries in the transition, observation or reward table of a .pomdp file."""


def check_limit(amount: int, limit: int, subject: object, unit: str) -> None:
    """Refuse `subject`, a file or the like, if it has more than `limit` of `unit`."""
    if amount > limit:
        raise InputError(f"{subject} is too large: {amount:,} {unit}, and the limit is {limit:,}")


def check_picture_size(width: int, height: int) -> None:
    """Refuse a picture with no pixels or with too many."""
    if width < 1 or height < 1:
        raise InputError(f"the picture is empty ({width}x{height})")
    if max(width, height) > PICTURE_SIDE:
        raise InputError(
            f"the picture is {width}x{height}, and the limit is {PICTURE_SIDE} pixels a side: "
            "lower the resolution"
        )
