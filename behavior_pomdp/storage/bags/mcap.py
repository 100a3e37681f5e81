"""MCAP storage, read front to back.

The index at the end of the file is never needed, so a recording ended by a power cut reads up to
the cut. Type definitions are skipped, so a foreign type cannot get in the way. `rosbags` offers
neither, and cannot resume at a given message, as a take does.
"""

import io
import struct
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

import lz4.frame

from behavior_pomdp.storage.bags.records import (
    Channel,
    DamageError,
    Record,
    check_length,
    unpack_zstd,
)

MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 0x02, 0x03, 0x04, 0x05, 0x06
_MESSAGE_HEADER_BYTES = 22


def read_records(
    path: Path, channels: dict[int, Channel], wanted: Collection[int] | None, block: int = 0
) -> Iterator[Record]:
    """Stream the messages of the `wanted` channels, from `block` on.

    With `wanted` None this surveys the file: it fills `channels`, and yields every message
    without its data.
    """
    types: dict[int, str] = {}
    with path.open("rb") as file:
        file.seek(block or len(MAGIC))
        for start, item, opcode, length, stream in _walk(file):
            if opcode == _MESSAGE:
                channel, receipt = _unpack(stream, "<H4xQ8x")
                if channel not in channels or length < _MESSAGE_HEADER_BYTES:
                    raise DamageError("damaged: a message belongs to no topic")
                if wanted is None:
                    yield Record(channel, receipt, start, item, b"")
                elif channel in wanted:
                    data = _read(stream, length - _MESSAGE_HEADER_BYTES)
                    yield Record(channel, receipt, start, item, data)
            elif opcode == _SCHEMA and wanted is None:
                (schema,) = _unpack(stream, "<H")
                types[schema] = _text(stream)
            elif opcode == _CHANNEL and wanted is None:
                channel, schema = _unpack(stream, "<HH")
                channels.setdefault(channel, Channel(_text(stream), types.get(schema, "")))


def _walk(file: BinaryIO) -> Iterator[tuple[int, int, int, int, BinaryIO]]:
    """Yield (block, item, opcode, length, stream at the content) for records, chunked or not."""
    start = file.tell()
    size = file.seek(0, io.SEEK_END)
    while True:
        file.seek(start)
        opcode, length = _unpack(file, "<BQ")
        end = file.tell() + length
        if opcode == _CHUNK:
            stream, chunk_end = _open_chunk(file)
            available = min(chunk_end, size) if stream is file else chunk_end
            item = 0
            while stream.tell() < chunk_end:
                inner_opcode, inner_length = _unpack(stream, "<BQ")
                inner_end = stream.tell() + inner_length
                _check_record(inner_opcode, inner_end, available)
                yield start, item, inner_opcode, inner_length, stream
                stream.seek(inner_end)
                item += 1
        _check_record(opcode, end, size)
        if opcode == _FOOTER:
            if _read(file, length + len(MAGIC))[length:] != MAGIC:
                raise DamageError("damaged: its footer is wrong")
            return
        yield start, 0, opcode, length, file
        start = end


def _check_record(opcode: int, end: int, available: int) -> None:
    # No record has opcode 0, but a power cut can leave a tail of zeros.
    if opcode == 0 or end > available:
        raise DamageError("cut short")


def _open_chunk(file: BinaryIO) -> tuple[BinaryIO, int]:
    """A stream at the first record of a chunk, and the offset in it at which they end."""
    size, checksum = _unpack(file, "<16xQI")
    compression = _text(file)
    (stored_size,) = _unpack(file, "<Q")
    if not compression and not checksum:  # rosbag2's default: no need to load it
        return file, file.tell() + stored_size
    check_length(size)
    content = _read(file, stored_size)
    if compression == "zstd":
        content = unpack_zstd(content, size)
    elif compression == "lz4":
        try:
            content = lz4.frame.LZ4FrameDecompressor().decompress(content, size)
        except RuntimeError as error:
            raise DamageError("damaged: a record will not decompress") from error
    elif compression:
        raise DamageError(f"compressed with {compression!r:.20}, which is not zstd or lz4")
    if len(content) != size or (checksum and zlib.crc32(content) != checksum):
        raise DamageError("damaged: a chunk fails its checksum")
    return io.BytesIO(content), size


def _read(stream: BinaryIO, length: int) -> bytes:
    check_length(length)
    data = stream.read(length)
    if len(data) < length:
        raise DamageError("cut short")
    return data


def _unpack(stream: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, _read(stream, struct.calcsize(layout)))


def _text(stream: BinaryIO) -> str:
    return _read(stream, *_unpack(stream, "<I")).decode(errors="replace")
