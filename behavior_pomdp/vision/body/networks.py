"""Google's BlazePose and hand landmark networks under LiteRT.

Places are pixels of the camera's picture as complex numbers x + iy, with y downwards. The layouts
of the tensors are those of MediaPipe's graphs `pose_detection_cpu`, `pose_landmark_cpu` and
`hand_landmark_cpu`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from behavior_pomdp.arrays import Floats, Picture, Places

_DETECTION_SCORE = 0.45
_ANCHOR_GRIDS = ((28, 2), (14, 2), (7, 6))
"""Cells along a side, and anchors a cell."""
_BODY_MARGIN = 2.5
"""Side of the landmark network's crop, in distances from the hips to the top of the body."""
_BRIGHT, _MOST_GAIN = 120.0, 4.0
"""A crop whose highlights are darker than this grey level is brightened, by at most so much."""
_LEAN = 0.3
"""Radians by which a crop may be turned. Left free, it can spin away where the head is cut off."""
_HEATMAP_WINDOW = np.arange(-3, 4)


@dataclass(frozen=True)
class Weights:
    """The contents of the three .tflite files."""

    detector: bytes
    pose: bytes
    hand: bytes


class Crop(NamedTuple):
    """A square of the picture. `up` points from its middle to its top, and is as long as a side."""

    centre: complex
    up: complex

    def cut(self, picture: Picture, size: int, border: int = cv2.BORDER_CONSTANT) -> Picture:
        """The square, resampled to size × size."""
        step = 1j * self.up / size
        corner = self.centre - step * (1 + 1j) * (size - 1) / 2
        matrix = [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(picture, np.array(matrix), (size, size), flags=flags, borderMode=border)
        )

    def to_picture(self, x: Floats, y: Floats) -> Places:
        """The places at these fractions of the square's width and height."""
        return np.asarray(self.centre + 1j * self.up * (x - 0.5 + 1j * (y - 0.5)))


class Detection(NamedTuple):
    """Somebody whom the detector found."""

    score: float
    face: complex
    crop: Crop
    """Where the landmark network should look."""


class Landmarks(NamedTuple):
    """BlazePose's 33 points."""

    presence: float
    """The probability that the crop shows a person."""
    places: Places
    visibility: Floats
    """(33,) the probability that each is in the crop and not hidden."""
    world: Floats
    """(33, 3) metres from the hips: rightwards, downwards and away from the camera."""
    crop: Crop
    """Where to look next time."""


class HandLandmarks(NamedTuple):
    """The 21 points of a hand."""

    presence: float
    places: Places
    depths: Floats
    """(21,) pixels further from the camera than the wrist."""


class Networks:
    """The three networks on one thread. An instance serves one thread at a time."""

    def __init__(self, weights: Weights) -> None:
        self._detector = _Network(weights.detector, (0, 1), low=-1.0)
        # The output left out is a segmentation mask, which takes two fifths of the time.
        self._pose = _Network(weights.pose, (0, 1, 3, 4))
        self._hand = _Network(weights.hand, (0, 1))
        self._anchors = np.concatenate([_cell_centres(*grid) for grid in _ANCHOR_GRIDS])

    def detect(self, picture: Picture, window: Crop) -> list[Detection]:
        """Everybody whose face is in the window, surest first."""
        boxes, logits = self._detector(picture, window)
        scores = _sigmoid(logits[:, 0])
        chosen = np.flatnonzero(scores > _DETECTION_SCORE)
        scores, rows = scores[chosen], boxes[chosen].reshape(-1, 6, 2) / self._detector.size
        widths = rows[:, 1, 0] * abs(window.up)
        rows += self._anchors[chosen, None]
        faces, _, hips, tops = window.to_picture(rows[..., 0], rows[..., 1]).T[:4]
        found = []
        while scores.any():
            best = scores.argmax()
            votes = scores * (abs(faces - faces[best]) <= abs(widths[best]) / 2)
            face, hip, top = (complex(votes @ part / votes.sum()) for part in (faces, hips, tops))
            found.append(Detection(float(scores[best]), face, _body_crop(hip, top)))
            scores = scores - votes
        return found

    def landmarks(self, picture: Picture, crop: Crop) -> Landmarks:
        """The keypoints of the person in the middle of the crop."""
        points, presence, heatmaps, world = self._pose(picture, crop)
        points, world = points.reshape(-1, 5), world.reshape(-1, 3)[:33]
        places = crop.to_picture(*_refined(points[:, :2] / self._pose.size, heatmaps).T)
        upright = (world[:, 0] + 1j * world[:, 1]) * 1j * crop.up / abs(crop.up)
        return Landmarks(
            float(presence[0]),
            places[:33],
            _sigmoid(points[:33, 3:].min(axis=1)),
            np.column_stack([upright.real, upright.imag, world[:, 2]]),
            _body_crop(complex(places[33]), complex(places[34])),
        )

    def hand(self, picture: Picture, crop: Crop) -> HandLandmarks:
        """The keypoints of the hand in the crop, whose fingers should point to its top."""
        points, presence = self._hand(picture, crop)
        x, y, z = points.reshape(-1, 3).T / self._hand.size
        return HandLandmarks(float(presence[0]), crop.to_picture(x, y), (z - z[0]) * abs(crop.up))


class _Network:
    """One network, which takes RGB from `low` to 1 and gives the chosen outputs."""

    def __init__(self, content: bytes, outputs: tuple[int, ...], low: float = 0.0) -> None:
        # Imported here, so that the flow front end starts without it.
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=_pruned(content, outputs), num_threads=1)
        self._interpreter.allocate_tensors()
        (details,) = self._interpreter.get_input_details()
        self.size, self._low = int(details["shape"][1]), np.float32(low)
        self._input = self._interpreter.tensor(details["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: Picture, crop: Crop) -> list[Floats]:
        order = cv2.COLOR_GRAY2RGB if picture.ndim == 2 else cv2.COLOR_BGR2RGB
        rgb = cv2.cvtColor(crop.cut(picture, self.size), order)
        # The networks were trained on well-exposed pictures.
        gain = _BRIGHT / max(float(np.sort(rgb[::16, ::16], axis=None)[-24]), _BRIGHT / _MOST_GAIN)
        if gain > 1:
            rgb = cv2.convertScaleAbs(cv2.blur(rgb, (3, 3)), alpha=1.5 * gain)
        np.multiply(rgb, (1 - self._low) / np.float32(255), out=self._input()[0])
        if self._low:
            self._input()[0] += self._low
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@lru_cache(maxsize=3)
def _pruned(content: bytes, outputs: Sequence[int]) -> bytes:
    """The model with these outputs alone, and only the operators that they need."""
    import flatbuffers
    from ai_edge_litert.schema_py_generated import ModelT

    model = ModelT.InitFromPackedBuf(content)
    (graph,) = model.subgraphs
    graph.outputs = [graph.outputs[index] for index in outputs]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _refined(points: Floats, heatmaps: Floats) -> Floats:
    """Move each of the (n, 2) points to the centroid of its heatmap nearby, if that has a peak."""
    size = len(heatmaps)
    x, y = (np.floor(points * size).astype(int)[..., None] + _HEATMAP_WINDOW).transpose(1, 0, 2)
    x, y = x[:, None, :], y[:, :, None]
    heat = _sigmoid(heatmaps[y % size, x % size, np.arange(len(points))[:, None, None]])
    heat *= (x >= 0) & (x < size) & (y >= 0) & (y < size)
    sums = np.column_stack([(heat * x).sum(axis=(1, 2)), (heat * y).sum(axis=(1, 2))])
    centroids = sums / (size * heat.sum(axis=(1, 2))[:, None] + 1e-9)
    return np.where(heat.max(axis=(1, 2))[:, None] > 0.5, centroids, points)


def _body_crop(hips: complex, top: complex) -> Crop:
    lean = np.clip(np.angle(1j * (top - hips)), -_LEAN, _LEAN)
    return Crop(hips, complex(-1j * np.exp(1j * lean) * _BODY_MARGIN * abs(top - hips)))


def _cell_centres(cells: int, anchors: int) -> Floats:
    centres = (np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells
    return np.repeat(centres, anchors, axis=0)


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
