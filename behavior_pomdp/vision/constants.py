"""The numbers that are compiled into a front end, so that a model can record them."""

from numbers import Real

from behavior_pomdp.vision import optical_flow, sampling
from behavior_pomdp.vision.body import arms, crop_flow, networks, person, skeleton
from behavior_pomdp.vision.flow import attention, camera, movement, movers, region, tracker
from behavior_pomdp.vision.settings import BODY, FLOW

_MODULES = {
    BODY: (optical_flow, arms, crop_flow, networks, person, skeleton),
    FLOW: (optical_flow, sampling, attention, camera, movement, movers, region, tracker),
}


def compiled_constants(front_end: str) -> dict[str, float]:
    """Each number by its module and name, such as `optical_flow.SIGMA_1`."""
    return {
        f"{module.__name__.rpartition('.')[2]}.{name.lstrip('_')}": float(value)
        for module in _MODULES[front_end]
        for name, value in vars(module).items()
        if name.isupper() and isinstance(value, Real)
    }
