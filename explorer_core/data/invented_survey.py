"""An invented sample: a survey of bus passengers, with the gaps and the "Don't know" that real ones have."""

from typing import Any

import numpy as np

_N = 500
_AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
# The usual answer, from 1 to 5, of commuters, of riders on a budget, and of those who would rather drive.
_STATEMENTS = {
    "Buses are on time": (2, 4, 2),
    "Fares are fair": (4, 1.5, 3),
    "I feel safe on board": (4.5, 4, 2),
    "Buses are too crowded": (5, 2, 3),
    "The app is useful": (4.5, 2, 2.5),
    "I would recommend the bus": (3.5, 4.5, 1.5),
}
_PURPOSES = {"Work": (0.95, 0.15, 0.2), "Shopping": (0.2, 0.85, 0.15), "Going out": (0.4, 0.3, 0.85)}


def survey() -> dict[str, Any]:
    """Return 500 passengers' answers, drawn from three groups. A few people stop after the first question."""
    rng = np.random.default_rng(0)
    groups = rng.choice(3, _N, p=[0.42, 0.33, 0.25])

    def drawn(scale: list[str], usual: tuple[float, ...], spread: float = 0.7) -> np.ndarray:
        steps = rng.normal(np.array(usual)[groups], spread).round().clip(1, len(scale)).astype(int)
        return np.array(scale, dtype=object)[steps - 1]

    answers = {"How often do you ride?": drawn(["Never", "Rarely", "Sometimes", "Often", "Always"], (4.7, 3.5, 2))}
    ticked = rng.random((_N, 3)) < np.array([*_PURPOSES.values()]).T[groups]
    later = {"What do you ride for?": np.array([";".join(np.array([*_PURPOSES])[own]) for own in ticked], dtype=object)}
    later |= {statement: drawn(_AGREEMENT, usual) for statement, usual in _STATEMENTS.items()}
    later["The app is useful"][rng.random(_N) < 0.05] = "Don't know"
    stopped = rng.random(_N) < 0.03
    for cells in later.values():
        cells[stopped | (rng.random(_N) < 0.015)] = ""
    people = {
        "Age": drawn(["18-29", "30-44", "45-59", "60+"], (1.8, 3.4, 2.4), 0.9),
        "Gender": rng.choice(["Female", "Male"], _N),
    }
    return {"Respondent ID": np.arange(1001, 1001 + _N)} | answers | later | people
