import numpy as np
import pytest

from explorer_core.readers.file import ArrayBlob
from explorer_core.spec import FILE, GeneratorOptions
from explorer_core.ui.links import from_link, to_link
from explorer_core.ui.scenes import SCENES
from explorer_core.workspace.default_specs import built_in
from explorer_core.workspace.workspace import Workspace

UNUSUAL = Workspace(built_in("rings", GeneratorOptions(77, 3, 2, 9.5, 12))).changed(
    show=("residuals", "circles"),
    hide=("voronoi",),
    scale="robust",
    k=7,
    objective="center",
    on_rows=True,
    start="farthest",
    seed=5,
    plane="columns",
    up="Z",
    colour="g",
)


@pytest.mark.parametrize("work", [Workspace(), UNUSUAL, *(Workspace(scene.spec) for scene in SCENES)])
def test_a_link_reopens_the_same_settings_and_view(work):
    assert from_link(to_link(work)) == (work, "")


def test_a_sample_brings_its_k_and_scaling():
    spec = from_link({"data": "Cancer"})[0].spec
    assert (spec.k, spec.preparation.scale) == (2, "standard")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("k", "0"),
        ("k", "3.5"),
        ("k", "1e9"),
        ("objective", "mode"),
        ("data", "../x"),
        ("separation", "nan"),
        ("n", ""),
        ("show", "x"),
    ],
)
def test_a_mangled_part_falls_back_and_is_named(name, value):
    work, sentence = from_link({"seed": "4", name: value})
    assert work == Workspace().changed(seed=4)
    assert f"({name})" in sentence


def test_a_link_says_only_that_there_was_a_file():
    link = to_link(Workspace(built_in(FILE)).changed(k=5, colour="diagnosis"))
    assert link == {"data": "file", "k": "5", "objective": "means", "seed": "0"}
    assert from_link(link) == (Workspace(), "A link does not carry a file, so the app opened on its first sample.")


@pytest.mark.parametrize("own", [{"hand": ArrayBlob.of(np.eye(3, 4))}, {"columns": ("sepal width (cm)",)}])
def test_a_link_says_when_it_leaves_work_behind(own):
    work, sentence = from_link(to_link(Workspace().changed(**own)))
    assert work == Workspace()
    assert "your picture may differ" in sentence
