"""Skin colour, regions, EM and the Kalman filter."""

import cv2
import numpy as np
import pytest
from scipy.linalg import sqrtm

from behavior_pomdp.arl.files.models import load_skin
from behavior_pomdp.arl.generated.pair import play
from behavior_pomdp.arl.generated.pair_camera import SKIN_TONES, PairCamera
from behavior_pomdp.arl.perception.blob_filter import BlobFilter
from behavior_pomdp.arl.perception.blob_regions import find_regions
from behavior_pomdp.arl.perception.blob_tracker import BlobTracker
from behavior_pomdp.arl.perception.blobs import fit_blobs
from behavior_pomdp.arl.perception.skin import DEFAULT_SKIN, calibrate
from behavior_pomdp.cli.main import main
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.media.video_writer import writing_video

SCENE = play(["rub-and-pat", "scare"], 0)


def patch_on(blob):
    x, y = 0.5 + 0.75 * blob[0], 0.5 + blob[1]
    return x - 0.01, y, x + 0.01, y + 0.02


def misses(tracker, camera, change=lambda picture: picture):
    frames = zip(SCENE.times, SCENE.a, strict=True)
    found = [tracker.step(change(camera.picture(blobs)), time) for time, blobs in frames]
    return np.abs(np.array(found) - SCENE.a).max()


def test_lone_blobs_are_the_moments_of_their_regions_and_specks_are_dropped():
    mask = np.zeros((120, 160), np.uint8)
    ellipses = [((80, 30), (18, 26), 20), ((120, 90), (9, 22), -50), ((30, 80), (12, 12), 0)]
    wanted = []
    for ellipse in ellipses:
        own = cv2.ellipse(np.zeros_like(mask), ellipse, 1, -1)
        mask |= own
        points = (np.argwhere(own)[:, ::-1] - (79.5, 59.5)) / 120
        root = sqrtm(np.cov(points.T, bias=True) + np.eye(2) / 120**2 / 12)
        wanted.append([*points.mean(axis=0), *root[np.triu_indices(2)]])
    mask[2:5, 2:5] = mask[110:113, 70:73] = mask[60, 150] = 1
    regions = find_regions(mask)
    assert len(regions.areas) == 4
    blobs, seen, alone = fit_blobs(regions, np.add(wanted, [0.08, -0.05, 0, 0, 0]))
    assert blobs == pytest.approx(np.array(wanted))
    assert seen.all() and alone.all()


def test_a_torso_is_cut_from_head_and_arms_and_a_near_face_is_kept_whole():
    body = cv2.rectangle(np.zeros((120, 160), np.uint8), (60, 55), (100, 119), 1, -1)
    cv2.ellipse(body, ((80, 45), (16, 24), 0), 1, -1)
    for elbow in (30, 130):
        cv2.line(body, (80, 75), (elbow, 45), 1, 5)
    places = sorted((find_regions(body).centres * 120 + (79.5, 59.5)).tolist())
    assert np.array(places) == pytest.approx(np.array([[42, 52], [80, 42], [118, 52]]), abs=4)
    face = cv2.ellipse(np.zeros_like(body), ((80, 55), (44, 64), 0), 1, -1)
    assert find_regions(face).areas == pytest.approx([face.sum() / 120**2])


def test_the_filter_is_a_kalman_filter():
    rng, dt = np.random.default_rng(0), 0.07
    ours, state, spread = BlobFilter(np.zeros((3, 5))), np.zeros(2), np.diag([1e-2, 0.1])
    move, noise = np.array([[1, dt], [0, 1]]), np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
    for seen in rng.normal(size=(10, 3, 5)):
        ours.predict(dt)
        ours.update(seen, np.full(3, 0.01))
        state, spread = move @ state, move @ spread @ move.T + noise
        gain = spread[:, 0] / (spread[0, 0] + 0.01)
        state, spread = state + gain * (seen[1, 0] - state[0]), spread - np.outer(gain, spread[0])
        assert [ours.values[1, 0], ours.speeds[1, 0]] == pytest.approx(state)


@pytest.mark.parametrize("tone", range(len(SKIN_TONES)))
def test_every_skin_tone_is_followed_while_a_hand_touches_the_head(tone):
    camera = PairCamera(tone)
    counts = {len(find_regions(DEFAULT_SKIN.mask(camera.picture(b))).areas) for b in SCENE.a[45:75]}
    assert 2 in counts
    assert misses(BlobTracker(), camera) < 0.03


def test_a_mirrored_or_larger_picture_gives_the_same_blobs():
    assert misses(BlobTracker(mirrored=True), PairCamera(0), lambda p: p[:, ::-1]) < 0.03
    assert misses(BlobTracker(), PairCamera(0), lambda p: cv2.resize(p, (640, 480))) < 0.03


def test_green_gloves_are_followed_after_calibration(tmp_path):
    camera = PairCamera(1, gloves=(60, 190, 40))
    assert misses(BlobTracker(), camera) > 0.2
    with writing_video(tmp_path / "gloves.mp4") as video:
        video.add(0.0, camera.picture(SCENE.a[0]))
    patches = [word for at in (0, 5) for word in ("--patch", *patch_on(SCENE.a[0, at:]))]
    outputs = ["-o", tmp_path / "skin.npz", "--preview", tmp_path / "preview.mp4"]
    assert main(["arl", "calibrate", *map(str, [tmp_path / "gloves.mp4", *patches, *outputs])]) == 0
    assert misses(BlobTracker(load_skin(tmp_path / "skin.npz")), camera) < 0.03
    assert next(read_clip(tmp_path / "preview.mp4"))[1].shape == (240, 320, 3)


def test_an_empty_room_is_nobody_and_bad_input_is_named():
    camera, tracker = PairCamera(0), BlobTracker()
    assert tracker.step(camera.picture(None), 0.0) is None
    assert tracker.step(np.full((240, 320, 3), SKIN_TONES[0], np.uint8), 0.1) is None
    with pytest.raises(InputError, match="grey"):
        tracker.step(np.zeros((240, 320), np.uint8), 0.2)
    for patch, cause in (((0, 0, 0.1, 0.1), "fills much"), ((10, 10, 40, 40), "fractions")):
        with pytest.raises(InputError, match=cause):
            calibrate([(camera.picture(SCENE.a[0]), patch)])


def real_heights(clip):
    """How far the head, the left hand and the right hand travel up and down."""
    tracker = BlobTracker()
    blobs = np.array([tracker.step(picture, time) for time, picture in read_clip(clip)])
    return np.ptp(blobs.reshape(-1, 3, 5)[:, :, 1], axis=0)


def test_a_real_wave_is_put_down_to_the_right_hand(recordings):
    head, left, right = real_heights(recordings / "arm-gestures" / "wave_one_hand" / "p1_t2.avi")
    assert head < 0.03 and left < 0.1 and right > 0.25


def test_real_arms_are_followed_in_a_skin_coloured_shirt(recordings):
    head, *hands = real_heights(recordings / "arm-gestures" / "arms_forward_up" / "p2_t1.avi")
    assert head < 0.05 and min(hands) > 0.4
