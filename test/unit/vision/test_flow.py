import cv2
import numpy as np
import pytest

from behavior_pomdp.vision.flow.camera import measure_camera
from behavior_pomdp.vision.flow.tracker import FlowTracker
from behavior_pomdp.vision.optical_flow import (
    GRID,
    PATCH,
    PROJECTION_NOISE,
    estimate_flow,
    project_flow,
)
from behavior_pomdp.vision.sampling import build_pyramid, shrink
from behavior_pomdp.vision.settings import VisionSettings
from behavior_pomdp.vision.zernike import zernike_basis

EVERYWHERE = np.ones((GRID, GRID), np.float32)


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
    field, unexplained = estimate_flow(old, moved(old, shift), EVERYWHERE)
    np.testing.assert_allclose(np.median(field[:2], axis=(1, 2)), shift, atol=0.15)
    assert unexplained < 0.2


def test_clutter_does_not_hold_back_the_flow_of_a_thin_arm():
    old, new = texture(0, PATCH, PATCH, 3), texture(0, PATCH, PATCH, 3)
    old[:, 13:16] = new[:, 15:18] = 250
    mask = np.zeros_like(EVERYWHERE)
    mask[:, 6:9] = 1
    masked, plain = (estimate_flow(old, new, m)[0][0, :, 7].mean() for m in (mask, EVERYWHERE))
    assert abs(masked - 2) < min(0.25, abs(plain - 2))


def test_the_projection_is_the_sum_over_all_vectors():
    old, rng = texture(0, PATCH, PATCH, 5), np.random.default_rng(0)
    field, _ = estimate_flow(old, moved(old, (1.0, 0.5), 1.1), EVERYWHERE)
    shares, basis = rng.random((GRID, GRID), np.float32), rng.random((3, GRID**2), np.float32)
    precision, information = np.zeros((6, 6)), np.zeros(6)
    for share, functions, (u, v, xx, xy, yy) in zip(
        shares.ravel(), basis.T, field.reshape(5, -1).T.astype(float), strict=True
    ):
        covariance = PROJECTION_NOISE * np.eye(2) + np.linalg.inv([[xx, xy], [xy, yy]])
        rows = np.kron(np.eye(2), functions)
        weighted = share * rows.T @ np.linalg.inv(covariance)
        precision, information = precision + weighted @ rows, information + weighted @ (u, v)
    ours = project_flow(field, shares, basis)
    np.testing.assert_allclose(ours[0], precision, rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(ours[1], information, rtol=1e-3)


@pytest.mark.parametrize("size", [(320, 240), (640, 480), (801, 601), (1920, 1080), (720, 1280)])
def test_shrinking_is_close_to_the_mean_of_each_area(size):
    colour = np.dstack([texture(seed, *size, size[1] // 10) for seed in range(3)]).astype(np.uint8)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    for picture in (colour, grey, np.pad(grey, ((0, 0), (0, 3)))[:, :-3]):
        small = shrink(picture, False)
        exact = cv2.resize(grey, small.shape[::-1], interpolation=cv2.INTER_AREA)
        assert cv2.absdiff(small, exact).mean() < 1.2


def test_an_edge_says_nothing_about_motion_along_itself():
    old = np.tile(texture(1, PATCH, PATCH, 5)[0], (PATCH, 1))
    field, _ = estimate_flow(old, moved(old, (1.0, 0.0)), EVERYWHERE)
    precision, information = project_flow(field, EVERYWHERE, EVERYWHERE.reshape(1, -1))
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
    tracker, (width, height), speeds = FlowTracker(VisionSettings()), size, []
    for time in np.arange(fps) / fps:
        picture = np.zeros((height, width), np.uint8)
        centre = round(16 * width * (0.35 + 0.2 * time)), 8 * height
        cv2.circle(picture, centre, 4 * height, 255, -1, cv2.LINE_AA, shift=4)
        (features,) = tracker.step(picture, time).subjects
        if features.interval and features.time == time:
            speeds.append(features.information[0] / features.precision[0, 0])
    span = np.sqrt(width * height * 4 / 3) / 4
    assert np.median(speeds) == pytest.approx(0.2 * width / span, rel=0.15)
