"""The sentence model, for real, and the rule that nothing is downloaded or read from a folder unasked.

CI downloads the model. Elsewhere the tests that need it skip until `--text-model` has fetched it once.
"""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

from explorer_core import InputError, read_model, solve
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.cli import main
from explorer_core.data.invented_tickets import tickets
from explorer_core.data.texts import sentence_model
from explorer_core.data.texts.sentence_model import DEFAULT_MODEL, ModelMissing
from explorer_core.runtime.resumable import finish
from tests.apps import open_app, settle, upload, words
from tests.support import shared

TICKETS = pd.DataFrame(tickets(48))

pytestmark = pytest.mark.skipif(not (os.environ.get("CI") or sentence_model.is_installed()), reason="needs the extra")


@pytest.fixture(scope="module")
def files():
    if not (os.environ.get("CI") or sentence_model.is_fetched(DEFAULT_MODEL)):
        pytest.skip(f"{DEFAULT_MODEL} has not been downloaded")
    finish(sentence_model.fetching(DEFAULT_MODEL))
    return sentence_model._files(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def stored(files, tmp_path_factory):
    """A folder with a model and a project that were made with the sentence model."""
    folder, result = tmp_path_factory.mktemp("stored"), solve(TICKETS, 6, text_model=DEFAULT_MODEL)
    result.save(folder / "model.json")
    result.save(folder / "work.cluster")
    return folder


@pytest.fixture
def downloads(stored, files, monkeypatch):
    """Empty the cache, and list the downloads that are started. They fill it again, with no request."""
    started, paths = [], dict(zip(sentence_model._FILES, map(str, files), strict=True))

    def download(name, file, tqdm_class):
        if name != DEFAULT_MODEL:
            raise FileNotFoundError
        with tqdm_class(total=1) as bar:
            bar.update(1)
        started.append(file)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda _, file: file in started and paths[file])
    return started


@pytest.fixture
def folder(files, tmp_path, monkeypatch):
    monkeypatch.setattr(sentence_model, "_FOLDERS", {})
    (tmp_path / "mini").mkdir()
    for file in files:
        (tmp_path / "mini" / file.name).symlink_to(file)
    return str(tmp_path / "mini")


def test_the_banks_questions_agree_with_their_intents(files):
    questions, said = pd.read_csv(shared("raw/bank_questions.csv"))[::2], []
    result = solve(questions, 12, text_model=DEFAULT_MODEL, progress=said.append)
    assert adjusted_rand(pd.factorize(questions["intent"])[0], result.clusters.to_numpy(int) - 1) >= 0.8
    assert sum(line.startswith("Reading the texts") for line in said) > 10


def test_the_model_labels_texts_by_their_meaning(stored):
    model = read_model(stored / "model.json")
    cluster_of = model.predict(TICKETS).groupby(TICKETS["subject"]).first()
    new = pd.DataFrame({"message": ["Shipment lost in transit", "Wrong credentials when signing in"], "id": [1, 2]})
    assert model.predict(new).tolist() == [cluster_of["delivery"], cluster_of["password"]]
    assert cluster_of.nunique() == 6
    assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"


def test_stored_work_starts_no_download_until_the_model_is_named(stored, downloads, tmp_path):
    with pytest.raises(ModelMissing):
        solve(stored / "work.cluster")
    TICKETS.to_csv(tmp_path / "new.csv", index=False)
    command = ["assign", str(stored / "model.json"), str(tmp_path / "new.csv"), "--labels", str(tmp_path / "out.csv")]
    assert (main(command), downloads) == (2, [])
    assert main([*command, "--text-model", DEFAULT_MODEL]) == 0
    assert downloads == ["tokenizer.json", "onnx/model.onnx"]


def test_the_app_downloads_for_a_project_only_at_a_click(stored, downloads):
    app = upload(open_app("data"), (stored / "work.cluster").read_bytes(), "work.cluster")
    assert "needs the sentence model" in words(app, "problem")
    assert not downloads
    settle(app.button("project_text_model").click().run())
    assert "meaning to the sentence model" in words(app, "headline")


def test_one_button_takes_the_model_and_one_goes_back(downloads):
    app = open_app("data", TICKETS.to_csv(index=False))
    assert "downloaded once from Hugging Face" in words(app)
    assert not downloads
    settle(app.button("text_model").click().run())
    assert "meaning to the sentence model" in words(app, "headline")
    assert "parts of words" in words(app.button("no_text_model").click().run(), "headline")


def test_a_folder_is_read_only_once_the_user_has_named_it(folder, tmp_path):
    result = solve(TICKETS, 6, text_model=Path(folder))
    result.save(tmp_path / "work.cluster")
    result.save(tmp_path / "model.json")
    sentence_model._FOLDERS.clear()  # as in a server to which a visitor brings these files

    app = upload(open_app("data"), (tmp_path / "work.cluster").read_bytes(), "work.cluster")
    assert "needs the sentence model" in words(app, "problem")
    assert not [button for button in app.button if "sentence model" in button.label]
    with pytest.raises(ModelMissing):
        read_model(tmp_path / "model.json").predict(TICKETS)

    moved = Path(folder).rename(tmp_path / "moved")
    assert read_model(tmp_path / "model.json", moved).predict(TICKETS).tolist() == result.clusters.tolist()
    assert solve(tmp_path / "work.cluster", text_model=moved).sizes == result.sizes


def test_other_weights_under_the_same_name_are_refused(stored, tmp_path):
    saved = json.loads((stored / "model.json").read_text())
    saved["sentence_model"]["digest"] = "0" * 64
    (tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="not the sentence model that made these topics"):
        read_model(tmp_path / "model.json").predict(TICKETS)


def test_what_is_no_model_is_named(folder, downloads, tmp_path, monkeypatch):
    (tmp_path / "mini" / "model.onnx").unlink()
    (tmp_path / "mini" / "model.onnx").write_text("not a network")
    for name, message in [
        (folder, "not those of a sentence model"),
        (str(tmp_path), "must hold tokenizer.json"),
        (str(tmp_path / "absent"), "neither a folder nor a name"),
        ("nobody/nothing", "could not be downloaded"),
    ]:
        with pytest.raises(InputError, match=message):
            solve(TICKETS, 2, text_model=name)
    monkeypatch.setattr(sentence_model, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="needs the extra"):
        solve(TICKETS, 2, text_model=DEFAULT_MODEL)
