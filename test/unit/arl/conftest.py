import numpy as np
import pytest

from behavior_pomdp.arl.files.tracks import Tracks, write_tracks
from behavior_pomdp.cli.main import main


@pytest.fixture(scope="session")
def echo():
    """b repeats a half a second later, in other units. The stamps are uneven and have a gap."""
    rng = np.random.default_rng(0)
    times = np.cumsum(rng.uniform(0.05, 0.085, 420))
    times[200:] += 3.0

    def voice(t):
        return np.sin(2.1 * t) + 0.5 * np.sin(3.4 * t)

    values = np.column_stack([voice(times), 100 + 40 * voice(times - 0.5)])
    return Tracks(times, ("a_mouth", "b_voice"), values + rng.normal(0, 0.003, values.shape))


@pytest.fixture(scope="session")
def echo_model(echo, tmp_path_factory):
    """The file that `arl train` makes of the first 300 rows."""
    folder = tmp_path_factory.mktemp("echo")
    write_tracks(Tracks(echo.times[:300], echo.channels, echo.values[:300]), folder / "echo.csv")
    assert main(["arl", "train", str(folder / "echo.csv"), "-o", str(folder / "echo.npz")]) == 0
    return folder / "echo.npz"
