"""Bringing a gesture model of format 1 into format 2."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from behavior_pomdp.displays.chains import TABLES, Chains
from behavior_pomdp.displays.phases import PHASE_TABLES, Phases
from behavior_pomdp.displays.repertoire import Calibration
from behavior_pomdp.storage.model_header import camera_mirrored


def from_format_1(
    header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Format 1 has the flow front end, with two channels, and a length in place of the phases."""
    new_header = {
        **header,
        "vision": {**header["vision"], "front_end": "flow", "body": {}},
        "constants": {},
        "channels": [
            {"trust": trust, "outliers": own, "near_width": 1.0, "near_outliers": near}
            for trust, own, near in zip(header["trust"], (0.15, 0.02), (0.6, 0.08), strict=True)
        ],
        "calibration": asdict(Calibration(temper=5.0)),
        "camera_mirrored": camera_mirrored(header),
    }
    new = dict(arrays)
    for channel, chain in enumerate(("flow", "pose")):
        for name in ("weights", "means", "covariances"):
            new[f"{name}_{channel}"] = arrays[f"{chain}_{name}"]
        for name in ("means", "covariances"):
            new[f"broad_{name}_{channel}"] = arrays[f"broad_{chain}_{name}"]
    pauses = np.clip(arrays["courses"][:, 1] / header["pace"]["tick"], 0, 100).astype(int)
    lengths = np.clip(arrays["courses"][:, 2], 2, 200).astype(int)
    phases = [
        Phases.expected(Chains(*(arrays[name][variant] for name in TABLES)), length, pause)
        for variant, (length, pause) in enumerate(zip(lengths, pauses, strict=True))
    ]
    new |= {name: np.array([getattr(own, name) for own in phases]) for name in PHASE_TABLES}
    return new_header, new
