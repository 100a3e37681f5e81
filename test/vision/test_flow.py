import cv2
import numpy as np
import pytest

from behavior_pomdp.vision.camera import measure_camera
from behavior_pomdp.vision.features import VisionSettings
from behavior_pomdp.vision.flow import GRID, PATCH, FlowProjector, estimate_flow
from behavior_pomdp.vision.sampling import build_pyramid
from behavior_pomdp.vision.tracker import Tracker
from behavior_pomdp.vision.zernike import zernike_basis


def texture(seed, width, height, grain):
    coarse = np.random.default_rng(seed).uniform(40, 180, (height // grain, width // grain))
    return cv2.resize(coarse.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)


def moved(picture, shift, zoom=1.0, degrees=0.0):
    height, width = picture.shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, zoom)
    matrix[:, 2] += shift
    return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def test_the_basis_is_orthonormal_on_the_disc():
    basis = zernike_basis(5, 400)
    gram = basis.T @ basis / np.count_nonzero(basis[:, 0])
    np.testing.assert_allclose(gram, np.eye(21), atol=0.01)


@pytest.mark.parametrize("shift", [(0.3, 0.0), (-1.5, 1.0), (3.0, -2.5)])
def test_flow_finds_a_shift(shift):
    old = texture(0, PATCH, PATCH, 5)
    field, unexplained = estimate_flow(old, moved(old, shift))
    np.testing.assert_allclose(np.median(field[:2], axis=(1, 2)), shift, atol=0.15)
    assert unexplained < 0.2


def test_an_edge_says_nothing_about_motion_along_itself():
    old = np.tile(texture(1, PATCH, PATCH, 5)[0], (PATCH, 1))
    field, _ = estimate_flow(old, moved(old, (1.0, 0.0)))
    precision, information = FlowProjector(0).project(field, np.ones((GRID, GRID), np.float32))
    assert information[0] / precision[0, 0] == pytest.approx(1.0, abs=0.1)
    assert precision[1, 1] < 1e-6 * precision[0, 0]


@pytest.mark.parametrize(
    ("shift", "zoom", "degrees", "gain"),
    [((1, 0), 1, 0, 1), ((-5, 2), 1, 0, 1), ((2, 1), 1.02, 0.5, 1), ((3, 0), 1, 0, 1.25)],
)
def test_the_cameras_motion_is_found_behind_a_moving_hand(shift, zoom, degrees, gain):
    old = texture(2, 160, 120, 10)
    new = gain * moved(old, shift, zoom, degrees)
    hand = texture(3, 40, 70, 6)
    old[50:, 55:95], new[50:, 62:102] = hand, gain * hand
    camera, textured = measure_camera(*(build_pyramid(p.astype(np.uint8)) for p in (old, new)))
    assert textured
    assert -2 * camera.shift / camera.zoom == pytest.approx(complex(*shift), abs=0.15)
    assert 1 / camera.zoom == pytest.approx(zoom * np.exp(-1j * np.radians(degrees)), abs=0.003)
    assert camera.gain == pytest.approx(gain, abs=0.12)


@pytest.mark.parametrize("fps", [6, 10, 30, 60])
@pytest.mark.parametrize("size", [(128, 128), (640, 480), (1280, 720)])
def test_a_hand_on_a_plain_ground_keeps_its_speed_at_any_rate_and_size(fps, size):
    tracker, (width, height), speeds = Tracker(VisionSettings()), size, []
    for time in np.arange(fps) / fps:
        picture = np.zeros((height, width), np.uint8)
        centre = round(16 * width * (0.35 + 0.2 * time)), 8 * height
        cv2.circle(picture, centre, 4 * height, 255, -1, cv2.LINE_AA, shift=4)
        features = tracker.step(picture, time)
        if features.interval:
            speeds.append(features.information[0] / features.precision[0, 0])
    span = np.sqrt(width * height * 4 / 3) / 4
    assert np.median(speeds) == pytest.approx(0.2 * width / span, rel=0.15)
