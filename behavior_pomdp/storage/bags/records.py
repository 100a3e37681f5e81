"""What the readers of MCAP and SQLite storage have in common."""

import sys
from typing import NamedTuple

from behavior_pomdp import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["ZSTD_MAGIC", "Channel", "DamageError", "Record", "unpack_zstd", "zstd"]

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class DamageError(Exception):
    """A storage file cannot be read past this point. The text completes "FILE is …"."""


class Channel(NamedTuple):
    """A topic as one storage file declares it."""

    topic: str
    type: str


class Record(NamedTuple):
    """A stored message. Reading can resume at `block`, in which it is number `item`."""

    channel: int
    receipt: int
    block: int
    item: int
    data: bytes


def check_length(length: int) -> None:
    """Refuse a message or chunk before memory is set aside for it."""
    if length > limits.MESSAGE_BYTES:
        raise DamageError(f"past the limit of {limits.MESSAGE_BYTES:,} bytes in one record")


def unpack_zstd(data: bytes, limit: int) -> bytes:
    """Unpack one zstd frame of at most `limit` bytes."""
    unpacker = zstd.ZstdDecompressor()
    try:
        content = bytes(unpacker.decompress(data, limit + 1))
    except zstd.ZstdError as error:
        raise DamageError("damaged: a record will not decompress") from error
    check_length(len(content))
    if not unpacker.eof:
        raise DamageError("damaged: a compressed record has the wrong length")
    return content
