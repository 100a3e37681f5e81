"""What release 0.1 stored still opens whole. released/README.md says how the files were made."""

import numpy as np
import pytest
from storage_samples import RELEASED

from behavior_pomdp import api
from behavior_pomdp.arl.files.models import load_reactions, load_skin
from behavior_pomdp.arl.files.tracks import read_tracks
from behavior_pomdp.arl.forecast import forecast
from behavior_pomdp.arl.reactor import Reactor
from behavior_pomdp.storage.bags.takes import Trial, read_takes
from behavior_pomdp.storage.media.clips import read_clip
from behavior_pomdp.storage.typed import read_yaml
from behavior_pomdp.teaching.workspace import Workspace


def test_a_training_bag():
    takes = read_takes(RELEASED / "imported.bag")
    assert [(take.name, take.trials) for take in takes] == [
        ("left/1.mp4", (Trial("left", True), Trial("right", False))),
        ("right/1.mp4", (Trial("left", False), Trial("right", True))),
    ]
    pictures = [list(take.pictures()) for take in takes]
    assert sum(map(len, pictures)) == 37
    for own in pictures:
        assert [time for time, _ in own] == pytest.approx(np.arange(len(own)) / 8)
        assert all(picture.shape[:2] == (72, 96) and picture.std() > 10 for _, picture in own)


def test_a_teaching_folder():
    workspace = Workspace(RELEASED / "taught/gestures.npz")
    stock, model = workspace.stock(), workspace.earlier_model()
    assert (len(stock.bags), stock.unusable, stock.mirrored) == (2, [], True)
    assert stock.takes == {"left": 2, "spin": 2}
    takes = [take for bag in stock.bags for take in read_takes(bag)]
    actions = [api.classify(model, take.pictures(), mirrored=True)[0] for take in takes]
    assert actions == ["left", "spin"] * 2
    settings = read_yaml(workspace.companion)["/**/policy_executor"]["ros__parameters"]
    assert settings == {"velocities": {"spin": {"linear": 0, "angular": 0.4}}}


def test_a_reaction_model_predicts_what_it_did_and_plays():
    model, tracks = load_reactions(RELEASED / "reactions.npz"), read_tracks(RELEASED / "tracks.csv")
    then = read_tracks(RELEASED / "predicted.csv").values
    assert forecast(model, (tracks.times, tracks.values), 3) == pytest.approx(then, abs=1e-6)
    reactor = Reactor(model)
    played = [reactor.step(row[:1]).avatar[0] for row in tracks.values]
    assert np.corrcoef(played[15:], tracks.values[15:, 1])[0, 1] > 0.8


def test_a_skin_file_marks_the_head_and_both_hands():
    mask = load_skin(RELEASED / "skin.npz").mask(next(read_clip(RELEASED / "me.mp4"))[1])
    assert mask[[35, 80, 80], [80, 40, 120]].all()
    assert mask.mean() == pytest.approx(0.037, abs=0.002)
