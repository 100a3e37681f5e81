"""The container of every model: one .npz holding `header.json` and plain numeric arrays.

Nothing in it is pickled, so loading runs no code. Equal contents give equal bytes.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from behavior_pomdp import limits
from behavior_pomdp.errors import InputError, OutputError
from behavior_pomdp.storage.atomic import replacing
from behavior_pomdp.storage.files import reading
from behavior_pomdp.storage.overwrite import Kind, check_replaceable

_HEADER = "header.json"
_NUMERIC_KINDS = "biuf"
# What zipfile, json and NumPy raise on bytes that are not what they claim to be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
)


def archive_kind(kind: str, accepts: Callable[[dict[str, Any]], bool] = lambda _: True) -> Kind:
    """For the rule on replacing: a model of `kind`, in any version, whose header it `accepts`."""

    def matches(path: Path) -> bool:
        with _opened(path, kind) as (_, _, header):
            return accepts(header)

    return Kind(_one(kind), matches)


def save_archive(
    path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """Write a model of `kind`, such as "gesture model". On any failure `path` is unchanged.

    `header` is anything that JSON holds; `arrays` are Boolean, integer or finite floating point.
    It replaces nothing but a model of the same kind.
    """
    check_replaceable(Path(path), archive_kind(kind))
    try:
        envelope = {"kind": kind, "version": version, "header": dict(header)}
        members = {_HEADER: json.dumps(envelope, allow_nan=False, sort_keys=True).encode()}
        for name in sorted(arrays):
            members[f"{name}.npy"] = _pack(name, np.asarray(arrays[name], order="C"))
        _check_size({name: len(content) for name, content in members.items()}, "the model")
    except (ValueError, InputError) as error:
        raise OutputError(f"cannot write {path}: {error}") from error
    with replacing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, and stored bytes do not depend on zlib's version.
            archive.writestr(zipfile.ZipInfo(name), content)


def load_archive(
    path: Path, kind: str, newest_version: int
) -> tuple[int, dict[str, Any], dict[str, NDArray[Any]]]:
    """Return (format version, header, arrays), or raise an InputError that names the fault."""
    with _opened(Path(path), kind) as (archive, version, header):
        if version > newest_version:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to "
                f"{newest_version}: upgrade behavior_pomdp, or train again with this release"
            )
        names = [name.removesuffix(".npy") for name in archive.namelist() if name != _HEADER]
        arrays = {name: _unpack(name, _read(archive, f"{name}.npy")) for name in names}
    return version, header, arrays


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[tuple[zipfile.ZipFile, int, dict[str, Any]]]:
    """Yield (archive, format version, header). Damage, also in the block, is an InputError."""
    with reading(path), path.open("rb") as file:
        start = file.read(2)
        if start != b"PK":
            raise InputError(f"{path} is {'not' if start else 'empty, not'} {_one(kind)} file")
        limits.check_limit(file.seek(0, io.SEEK_END), 2 * limits.MODEL_BYTES, path, "bytes")
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive, *_read_header(archive, path, kind)
        except _DAMAGE as error:
            cause = "it is cut short" if "not a zip file" in str(error) else error
            raise InputError(
                f"{path} is damaged ({cause}): copy it again or train again"
            ) from error


def _read_header(archive: zipfile.ZipFile, path: Path, kind: str) -> tuple[int, dict[str, Any]]:
    if _HEADER not in archive.namelist():
        raise InputError(f"{path} is not {_one(kind)} file: it has no {_HEADER}")
    _check_size({member.filename: member.file_size for member in archive.infolist()}, path)
    match json.loads(_read(archive, _HEADER), parse_float=_finite, parse_constant=_finite):
        case {"kind": str(found), "version": int(version), "header": dict(header)} if version > 0:
            if found != kind:
                raise InputError(f"{path} holds {_one(found):.60}, and this needs {_one(kind)}")
            return version, header
    raise ValueError(f"{_HEADER} lacks the kind, the version or the header")


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpack a member, never past its declared size."""
    if name not in archive.namelist():
        raise ValueError(f"{name} is missing")
    member = archive.getinfo(name)
    # zipfile bounds the output of these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _pack(name: str, array: NDArray[Any]) -> bytes:
    _check_values(name, array)
    stream = io.BytesIO()
    npy.write_array(stream, array, version=(1, 0), allow_pickle=False)
    return stream.getvalue()


def _unpack(name: str, content: bytes) -> NDArray[Any]:
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
    # np.load would allocate whatever shape the header claims; frombuffer takes what is there.
    flat = np.frombuffer(content, dtype, offset=stream.tell())
    _check_values(name, flat)
    array = flat.reshape(shape, order="F" if fortran_order else "C")
    return array.astype(dtype.newbyteorder("="), order="C")


def _check_values(name: str, array: NDArray[Any]) -> None:
    if array.dtype.kind not in _NUMERIC_KINDS:
        raise ValueError(f"{name} does not hold plain numbers")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity")


def _check_size(sizes: Mapping[str, int], subject: object) -> None:
    limits.check_limit(sizes[_HEADER], limits.MODEL_HEADER_BYTES, subject, "bytes in its header")
    limits.check_limit(len(sizes) - 1, limits.MODEL_ARRAYS, subject, "arrays")
    limits.check_limit(sum(sizes.values()), limits.MODEL_BYTES, subject, "bytes unpacked")


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{_HEADER} holds NaN or infinity")
    return value


def _one(kind: str) -> str:
    return f"{'an' if kind[:1].lower() in 'aeiou' else 'a'} {kind}"
