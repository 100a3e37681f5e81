"""The messages of an MCAP file, front to back, with no need of its index or type definitions."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.storage_mcap import decompress, read_string

from behavior_pomdp.storage.bags.salvage import DamageError, Row, check_length, zstd

MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 0x02, 0x03, 0x04, 0x05, 0x06
_DAMAGE = (ReaderError, RuntimeError, KeyError, ValueError, struct.error, zstd.ZstdError)


def read_rows(path: Path) -> Iterator[Row]:
    """Stream the messages in stored order, and raise a DamageError where they break off."""
    types: dict[bytes, str] = {}
    channels: dict[bytes, tuple[str, str]] = {}
    with path.open("rb") as file:
        file.seek(len(MAGIC))
        try:
            for opcode, content in _records(file):
                key = content[:2]
                if opcode == _SCHEMA:
                    types[key] = read_string(io.BytesIO(content[2:]))
                elif opcode == _CHANNEL:
                    topic = read_string(io.BytesIO(content[4:]))
                    channels[key] = topic, types.get(content[2:4], "")
                elif opcode == _MESSAGE:
                    yield *channels[key], struct.unpack_from("<6xQ8x", content)[0], content[22:]
                elif opcode == _FOOTER and file.read(len(MAGIC)) == MAGIC:
                    return
        except _DAMAGE as error:
            raise DamageError(f"damaged ({error!r:.80})") from error
    raise DamageError("cut short")


def _records(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Stream (opcode, content), also from inside chunks."""
    # No record has opcode 0, but a power cut can leave a tail of zeros.
    while (opcode := stream.read(1)).strip(b"\0"):
        (length,) = struct.unpack("<Q", _read(stream, 8))
        if opcode[0] != _CHUNK:
            yield opcode[0], _read(stream, length)
            continue
        size, checksum, name_length = struct.unpack("<16xQII", _read(stream, 32))
        compression = _read(stream, name_length).decode()
        (length,) = struct.unpack("<Q", _read(stream, 8))
        if compression or checksum:  # The records of a plain chunk simply follow, up to any cut.
            content = decompress(_read(stream, length), compression, check_length(size), checksum)
            yield from _records(io.BytesIO(content))


def _read(stream: BinaryIO, length: int) -> bytes:
    if len(data := stream.read(check_length(length))) < length:
        raise DamageError("cut short")
    return data
