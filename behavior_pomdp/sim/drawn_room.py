"""The room behind the generated operator: a strip of wall that wraps round the camera."""

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture

_HEIGHT = 480
_BAY = 320
"""The room is drawn _HEIGHT pixels high, in bays of this width with one furnishing each."""
_FLOOR = 420


def mottle(shape: tuple[int, ...], grain: float, random: np.random.Generator) -> Floats:
    """(height, width, 1) smooth noise of about unit variance, in blotches `grain` pixels wide."""
    height, width = shape[:2]
    coarse = random.standard_normal((int(height / grain) + 2, int(width / grain) + 2))
    smooth = cv2.resize(coarse.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth, dtype=np.float32)[..., None]


def colour(random: np.random.Generator, low: int, high: int) -> list[int]:
    """Blue, green and red, each between the bounds."""
    return [int(level) for level in random.integers(low, high, 3)]


def draw_room(height: int, random: np.random.Generator) -> Picture:
    """(height, about 5·height, 3), whose right edge joins its left."""
    furnishings = [_window, _shelves, _paintings, _door] * 2
    wall = colour(random, 185, 215)
    room = np.full((_HEIGHT, _BAY * len(furnishings), 3), wall, dtype=np.uint8)
    room[300:_FLOOR] = [level - 28 for level in wall]
    room[300:_FLOOR, ::20] = [level - 55 for level in wall]
    room[296:304] = room[_FLOOR - 12 : _FLOOR] = (228, 232, 235)
    room[_FLOOR:] = (78, 112, 150)
    room[_FLOOR::15] = room[_FLOOR:, ::64] = (56, 84, 116)
    for bay, furnish in enumerate(np.roll(np.array(furnishings), random.integers(4))):
        furnish(room[:, bay * _BAY : (bay + 1) * _BAY], random)
    shade = 1 + 0.025 * mottle(room.shape, 90, random) + 0.025 * mottle(room.shape, 5, random)
    room = np.clip(room * shade, 0, 255).astype(np.uint8)
    size = (round(room.shape[1] * height / _HEIGHT), height)
    return np.asarray(cv2.resize(room, size, interpolation=cv2.INTER_AREA), dtype=np.uint8)


def _window(bay: Picture, random: np.random.Generator) -> None:
    view = bay[60:250, 60:240]
    view[:] = (240, 212, 170)
    for x, y in random.integers((0, 115), (180, 190), (45, 2)).tolist():
        blue, green, red = colour(random, 60, 95)
        cv2.circle(view, (x, y), 17, (blue, green + 55, red), -1, cv2.LINE_AA)
    for left in (60, 150):
        for top in (60, 155):
            cv2.rectangle(bay, (left, top), (left + 90, top + 95), (238, 240, 240), 7)


def _shelves(bay: Picture, random: np.random.Generator) -> None:
    bay[90:440, 90:270] = (48, 66, 92)
    for bottom in range(156, 440, 68):
        left = 98
        while left < 245:
            width, tall = random.integers((7, 36), (17, 58))
            bay[bottom - tall : bottom, left : left + width] = colour(random, 70, 190)
            left += width + 1
        bay[bottom : bottom + 7, 90:270] = (84, 118, 156)


def _paintings(bay: Picture, random: np.random.Generator) -> None:
    for left, top, width, tall in ((30, 80, 120, 150), (180, 120, 100, 80)):
        canvas = bay[top : top + tall, left : left + width]
        canvas[:] = colour(random, 150, 230)
        for x, y, radius in random.integers((0, 0, 8), (width, tall, 30), (12, 3)).tolist():
            cv2.circle(canvas, (x, y), radius, colour(random, 80, 220), -1, cv2.LINE_AA)
        cv2.rectangle(bay, (left, top), (left + width, top + tall), (45, 50, 60), 5)


def _door(bay: Picture, random: np.random.Generator) -> None:
    wood = np.array([96, 134, 172]) + random.integers(-25, 25)
    bay[62:_FLOOR, 72:248] = (232, 235, 236)
    bay[72:_FLOOR, 82:238] = wood
    for top, bottom in ((95, 230), (265, 395)):
        cv2.rectangle(bay, (104, top), (216, bottom), (wood - 30).tolist(), 4)
    cv2.circle(bay, (226, 248), 6, (70, 70, 70), -1, cv2.LINE_AA)
