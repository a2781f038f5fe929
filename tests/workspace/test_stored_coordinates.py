"""Projects and models of coordinates that release cd08e85 read otherwise, and wrote."""

from pathlib import Path

import numpy as np
import pytest

from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import read_model
from explorer_core.workspace.project import read_project, write_project

STORED = Path(__file__).parent / "stored" / "places"


@pytest.mark.parametrize(
    ("name", "first"), [("geojson", [-87.2, 41.1]), ("radians", [0.717330, -1.521927]), ("west", [41.1, -87.2])]
)
def test_a_project_reopens_as_it_was_but_never_in_the_wrong_hemisphere(name, first):
    work, data = read_project((STORED / f"{name}.cluster").read_bytes())
    np.testing.assert_allclose(data.values[0], first)
    assert ("lost their sign" in work.spec.source.file.notice) == (name == "west")
    assert read_project(write_project(work))[0] == work


@pytest.mark.parametrize("name", ["geojson", "west"])
def test_a_model_labels_its_own_file_as_it_did(name):
    file = read_project((STORED / f"{name}.cluster").read_bytes())[0].spec.source.file
    labelled = assign_file(read_model((STORED / f"{name}.json").read_bytes()), file.blob.content, file.name).labelled
    assert (labelled.labels == labelled.labels[0]).tolist() == [True, True, False, False, False, True]
    assert labelled.distances.max() < 100
