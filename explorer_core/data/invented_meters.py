"""An invented sample of curves: a day's hourly use of electricity at each of 300 meters."""

from typing import Any

import numpy as np

# By kind of premises: its share, and each of its humps as (hour, width in hours, height over the base load).
_PREMISES: dict[str, tuple[float, list[tuple[float, float, float]]]] = {
    "home": (0.45, [(7, 1.2, 1.2), (19, 2.0, 2.6)]),
    "office": (0.25, [(10, 2.0, 2.6), (14.5, 2.2, 2.2)]),
    "bakery": (0.12, [(5, 2.0, 3.2), (11, 3.0, 0.8)]),
    "bar": (0.18, [(22, 2.2, 3.0), (13, 1.5, 0.7)]),
}
_METERS = 300


def meters() -> dict[str, Any]:
    """Return the columns. A meter's size says nothing about its premises, so only the form tells them apart."""
    rng, hours = np.random.default_rng(0), np.arange(24)
    premises = rng.choice(list(_PREMISES), _METERS, p=[share for share, _ in _PREMISES.values()])
    use = np.ones((_METERS, len(hours)))
    for curve, name in zip(use, premises, strict=True):
        for hour, width, height in _PREMISES[name][1]:
            away = (hours - hour - rng.normal(0, 0.5) + 12) % 24 - 12
            curve += height * rng.lognormal(0, 0.2) * np.exp(-0.5 * (away / width) ** 2)
    use *= rng.lognormal(-1, 0.7, (_METERS, 1)) * rng.lognormal(0, 0.08, use.shape)
    names = np.array([f"M{number:03}" for number in range(1, _METERS + 1)])
    return {"meter": names, "premises": premises} | {f"{hour:02}:00": use[:, hour].round(3) for hour in hours}
