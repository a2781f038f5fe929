"""Cluster Explorer's public API. Nothing outside this list is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explorer_core.analysis.choose_k.k_scan import choose_k
    from explorer_core.analysis.uniqueness.agreement_prover import prove_agreement
    from explorer_core.api.estimator import ClusterExplorer
    from explorer_core.api.model import read_model
    from explorer_core.api.result import Result
    from explorer_core.api.solve import load, solve
    from explorer_core.checker import verify
    from explorer_core.errors import InputError
    from explorer_core.figures.animation import animate
    from explorer_core.geometry.voronoi_diagram import voronoi
    from explorer_core.proofs.prover import prove
    from explorer_core.relaxations.factorisation import nmf
    from explorer_core.relaxations.sdp.peng_wei import sdp
    from explorer_core.solvers.fit import cluster

__all__ = [
    "ClusterExplorer",
    "InputError",
    "Result",
    "animate",
    "choose_k",
    "cluster",
    "load",
    "nmf",
    "prove",
    "prove_agreement",
    "read_model",
    "sdp",
    "solve",
    "verify",
    "voronoi",
]

# Imported on first use: the app starts without scikit-learn, and `verify` runs without any solver.
_HOMES = {
    "ClusterExplorer": "api.estimator",
    "InputError": "errors",
    "animate": "figures.animation",
    "choose_k": "analysis.choose_k.k_scan",
    "cluster": "solvers.fit",
    "load": "api.solve",
    "read_model": "api.model",
    "Result": "api.result",
    "solve": "api.solve",
    "nmf": "relaxations.factorisation",
    "prove_agreement": "analysis.uniqueness.agreement_prover",
    "prove": "proofs.prover",
    "sdp": "relaxations.sdp.peng_wei",
    "verify": "checker",
    "voronoi": "geometry.voronoi_diagram",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
