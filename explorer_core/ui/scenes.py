"""Ready scenes for demos. A scene is only settings, so its link reopens it; tests check what each sentence claims."""

from dataclasses import dataclass

from explorer_core.spec import GeneratorOptions, Spec
from explorer_core.workspace.default_specs import built_in


@dataclass(frozen=True)
class Scene:
    """`page` is a file of pages/. `colour` is a column to colour the points by.

    The presentation sets the data of `beside` to the left of the scene's own.
    """

    title: str
    sentence: str
    spec: Spec
    page: str = "cluster"
    colour: str | None = None
    beside: Spec | None = None
    listed: bool = True  # on the Scenes page; a scene that only answers the one before it is reached from there


_OUTLIER = built_in("outliers", GeneratorOptions(n=24, groups=2, separation=8.0, seed=3), k=2)
_WILD = built_in("outliers", GeneratorOptions(n=45, groups=3, separation=5.0, seed=2), k=3)
_MOONS = built_in("moons", GeneratorOptions(n=300, separation=10.0), k=2)

# None has the settings that its data opens with, or choosing that data would start the scene.
SCENES = (
    Scene(
        "The proof",
        "Points join their nearest site and sites move to their mean; a proof shows that nothing is 0.01% cheaper.",
        built_in("blobs", GeneratorOptions(n=300, groups=5, separation=4.5), k=5),
    ),
    Scene(
        "Bad start",
        "Two sites share one group and one site holds two: Lloyd is trapped at over three times the lowest cost.",
        built_in("blobs", GeneratorOptions(n=300, groups=5, separation=7.0), k=5, start="random", seed=1),
    ),
    Scene("Outlier: mean", "One far point drags its cluster's mean to the edge of the group.", _OUTLIER),
    Scene(
        "Outlier: median",
        "The same points with the median: its site stays in the middle of the group.",
        _OUTLIER.changed(objective="median"),
    ),
    Scene("Wild row", "One wild row captures a site for itself, and two real groups must share another.", _WILD),
    Scene(
        "Wild row: set aside",
        "Let one row stay in no cluster: the wild row becomes a grey cross, and each group gets its own site.",
        _WILD.changed(outliers=1.0),
        listed=False,
    ),
    Scene(
        "Unscaled",
        "One column, proline, makes up over 99% of the distance, and the cells cut across the three cultivars.",
        built_in("wine", scale="none", seed=1),
        colour="cultivar",
    ),
    Scene(
        "Scaled",
        "The same wines with every column standardised: the clusters now match the cultivars for over 95% of them.",
        built_in("wine", scale="standard", seed=1),
        colour="cultivar",
    ),
    Scene(
        "Moons",
        "Cells have straight borders, so even the best k-means clustering cuts through both moons.",
        _MOONS,
    ),
    Scene(
        "Moons: by connection",
        "Link each point to its neighbours and unfold the links: there the moons are round, and k-means finds both.",
        _MOONS.changed(distance="shape"),
        listed=False,
    ),
    Scene(
        "Depots",
        "Six depots for the cities of the United States: they settle where people live, and no six cities do better.",
        built_in("cities", k=6, objective="medoids"),
    ),
    Scene(
        "SDP: blurred",
        "Where groups overlap, the SDP hedges: its matrix is blurred, and its bound stays short of the cost.",
        built_in("blobs", GeneratorOptions(n=150, groups=3, separation=2.5)),
        page="sdp_nmf",
    ),
    Scene(
        "SDP: tight",
        "Pull the same groups apart and the SDP turns tight: three exact blocks, which prove the clustering optimal.",
        built_in("blobs", GeneratorOptions(n=150, groups=3, separation=7.0)),
        page="sdp_nmf",
    ),
    Scene(
        "Noise",
        "Uniform noise has no groups, yet k-means draws five tidy ones: a low cost does not make clusters real.",
        built_in("uniform", GeneratorOptions(n=300), k=5),
    ),
    Scene(
        "Groups or noise",
        "Real groups keep their rows in any grouping that fits about as well. This noise fits a very different one.",
        built_in("uniform", GeneratorOptions(n=300), k=3),
        beside=built_in("blobs", GeneratorOptions(n=300, groups=3, separation=5.0), k=3),
    ),
)


def scene_of(spec: Spec) -> Scene | None:
    """The scene that these settings show, until any of them changes."""
    return next((scene for scene in SCENES if scene.spec == spec), None)
