"""The frame rate that a bare H.264 stream declares, which OpenCV does not pass on.

It is in the sequence parameter set: ITU-T H.264, sections 7.3.2.1.1 and E.1.1.
"""

import re

_PARAMETER_SET = re.compile(rb"\0\0\x01[\x27\x47\x67](.*?)\0\0\x01", re.DOTALL)
_HIGH_PROFILES = frozenset({44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244})


class _Bits:
    """Reads fields from the front, and raises a ValueError past the end."""

    def __init__(self, data: bytes) -> None:
        self._rest = "".join(f"{byte:08b}" for byte in data.replace(b"\0\0\x03", b"\0\0"))

    def fixed(self, count: int = 1) -> int:
        field, self._rest = self._rest[:count], self._rest[count:]
        return int(field, 2)

    def golomb(self) -> int:
        return self.fixed(2 * self._rest.index("1") + 1) - 1

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()


def declared_rate(head: bytes) -> float | None:
    """Frames a second, from the first bytes of a stream; None if they do not say."""
    if not (found := _PARAMETER_SET.search(head)):
        return None
    bits = _Bits(found[1])
    try:
        _skip_to_usability(bits)
        if not bits.fixed():
            return None
        if bits.fixed() and bits.fixed(8) == 255:  # aspect ratio
            bits.fixed(32)
        if bits.fixed():  # overscan
            bits.fixed()
        if bits.fixed() and bits.fixed(5) & 1:  # signal type, with a colour description
            bits.fixed(24)
        bits.skip_golombs(2 * bits.fixed())  # chroma location
        if not bits.fixed():
            return None
        tick, scale = bits.fixed(32), bits.fixed(32)
        rate = scale / (2 * tick)  # a frame lasts two ticks
    except (ValueError, ZeroDivisionError):
        return None
    # An encoder that is not told the rate writes its time base there, such as 1,000 or 90,000.
    return rate if 0 < rate < 500 else None


def _skip_to_usability(bits: _Bits) -> None:
    profile = bits.fixed(24) >> 16
    bits.golomb()
    if profile in _HIGH_PROFILES:
        if full_chroma := bits.golomb() == 3:
            bits.fixed()
        bits.skip_golombs(2)  # bit depths
        bits.fixed()
        for matrix in range((12 if full_chroma else 8) * bits.fixed()):
            scale = 8
            for _ in range((16 if matrix < 6 else 64) * bits.fixed()):
                code = bits.golomb()
                if not (scale := (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256):
                    break
    bits.golomb()
    order = bits.golomb()
    if order == 0:
        bits.golomb()
    elif order == 1:
        bits.fixed()
        bits.skip_golombs(2)
        bits.skip_golombs(bits.golomb())
    bits.golomb()  # reference frames
    bits.fixed()
    bits.skip_golombs(2)  # width and height
    bits.fixed(1 if bits.fixed() else 2)  # interlacing
    bits.skip_golombs(4 * bits.fixed())  # cropping
