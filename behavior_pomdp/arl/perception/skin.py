"""Which pixels are skin: a mixture of Gaussians on colour, looked up in a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from behavior_pomdp.arrays import Flags, Floats, Picture
from behavior_pomdp.compiled import kernel
from behavior_pomdp.errors import InputError
from behavior_pomdp.gaussians import GaussianMixture, fit_gaussians

Patch = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the picture."""

_LEVEL_BITS = 2
_LEAST_LOG_DENSITY = -16.0
_SAMPLES = 3000
_SENSOR_VARIANCE = 9.0
_LEAST_MARKED = 0.5


@dataclass(frozen=True)
class SkinColour:
    """A colour is skin if p_skin(c) > e⁻¹⁶ + odds · p_backdrop(c), in blue, green, red levels."""

    skin: GaussianMixture
    backdrop: GaussianMixture
    odds: float

    @cached_property
    def _table(self) -> Picture:
        levels = (np.arange(256 >> _LEVEL_BITS) + 0.5) * 2**_LEVEL_BITS - 0.5
        plane = np.stack(np.meshgrid(levels, levels, indexing="ij"), axis=-1).reshape(-1, 2)
        slices = [self._is_skin(np.insert(plane, 0, blue, axis=1)) for blue in levels]
        return np.array(slices, np.uint8).reshape((len(levels),) * 3)

    def _is_skin(self, colours: Floats) -> Flags:
        log_skin = self.skin.log_density(colours)
        likely = log_skin > _LEAST_LOG_DENSITY
        rival = np.log(self.odds) + self.backdrop.log_density(colours[likely])
        likely[likely] = log_skin[likely] > np.logaddexp(_LEAST_LOG_DENSITY, rival)
        return likely

    def mask(self, picture: Picture) -> Picture:
        """(height, width): 1 on skin and 0 elsewhere."""
        if picture.ndim != 3:
            raise InputError(
                "the picture is grey, and skin is found by colour: use a colour camera"
            )
        return _look_up(np.ascontiguousarray(picture), self._table)


# Fitted by EM to the skin colours of Rajen Bhatt and Abhinav Dhall's "Skin Segmentation" (UCI
# Machine Learning Repository, CC BY 4.0), each scaled in brightness by 0.4 to 1.1.
DEFAULT_SKIN = SkinColour(
    skin=GaussianMixture(
        np.array([0.31, 0.31, 0.38]),
        np.array([[81.0, 108, 153], [127, 157, 211], [54, 73, 105]]),
        np.array(
            [
                [[660.0, 388, 312], [388, 380, 393], [312, 393, 570]],
                [[1007, 740, 623], [740, 695, 665], [623, 665, 821]],
                [[417, 313, 337], [313, 353, 400], [337, 400, 548]],
            ]
        ),
    ),
    # Greys of any brightness, which make up most rooms.
    backdrop=GaussianMixture(np.ones(1), np.full((1, 3), 110.0), (6000 + 40 * np.eye(3))[None]),
    odds=1.0,
)


def calibrate(samples: Sequence[tuple[Picture, Patch]]) -> SkinColour:
    """Learn the colours of patches, skin of any tone or gloves, against the last whole picture."""
    picture, patches = samples[-1][0], [patch for _, patch in samples]
    DEFAULT_SKIN.mask(picture[:1, :1])  # refuses a grey picture
    rng = np.random.default_rng(0)
    insides = [_inside(*sample) for sample in samples]
    parts = []
    for inside in insides:
        # A moving hand meets more shade and light than the patch shows.
        colours = rng.choice(inside.reshape(-1, 3), _SAMPLES) * rng.uniform(
            0.7, 1.25, (_SAMPLES, 1)
        )
        parts.append(fit_gaussians(np.minimum(colours, 255), 3, _SENSOR_VARIANCE))
    skin = GaussianMixture(
        np.concatenate([part.weights for part in parts]) / len(parts),
        np.concatenate([part.means for part in parts]),
        np.concatenate([part.covariances for part in parts]),
    )
    everything = rng.choice(picture.reshape(-1, 3), _SAMPLES).astype(float)
    colour = SkinColour(skin, fit_gaussians(everything, 8, _SENSOR_VARIANCE), odds=2.0)
    for patch, inside in zip(patches, insides, strict=True):
        if colour.mask(inside).mean() < _LEAST_MARKED:
            raise InputError(
                f"the colour in the patch {_spell(patch)} fills much of the picture: "
                "point at skin or a glove, or change the backdrop"
            )
    return colour


def _spell(patch: Patch) -> str:
    return ",".join(f"{edge:.3g}" for edge in patch)


def _inside(picture: Picture, patch: Patch) -> Picture:
    left, top, right, bottom = patch
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise InputError(
            f"the patch {_spell(patch)} is not left,top,right,bottom as fractions from 0 to 1"
        )
    height, width = picture.shape[:2]
    rows = slice(int(top * height), int(np.ceil(bottom * height)))
    return picture[rows, int(left * width) : int(np.ceil(right * width))]


@kernel
def _look_up(picture: Picture, table: Picture) -> Picture:
    mask = np.empty(picture.shape[:2], np.uint8)
    for row in range(picture.shape[0]):
        for column in range(picture.shape[1]):
            mask[row, column] = table[
                picture[row, column, 0] >> _LEVEL_BITS,
                picture[row, column, 1] >> _LEVEL_BITS,
                picture[row, column, 2] >> _LEVEL_BITS,
            ]
    return mask
