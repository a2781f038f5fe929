"""Words for the space in which a problem lives, where that is not the space of the user's columns."""

from explorer_core.problem.problem import Problem

_SENTENCES = {
    "cosine": "By cosine distance: costs and proofs are about the rows scaled to length 1.",
    "shape": "By shape: costs and proofs are about the unfolded space, not about your columns.",
}


def space_sentence(problem: Problem) -> str:
    """What must stand beside a cost or a verdict; empty if they are about the columns."""
    return _SENTENCES.get(problem.stated_distance, "")
