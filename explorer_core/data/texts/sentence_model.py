"""A pretrained sentence model as a text encoder, run by ONNX Runtime.

`fetching` is the only code in the product that makes a request, and only the user's own option or click calls it.
A name that comes from a project or a saved model is looked up among what has been fetched: it never starts a download,
and is never taken for a path.
"""

import hashlib
import os
import re
from collections.abc import Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.texts.words import MAX_CHARACTERS
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.runtime.pools import local_cores
from explorer_core.runtime.progress import finish_reporting, reporting

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX copy of sentence-transformers/all-MiniLM-L6-v2
INSTALL = 'A sentence model needs the extra “texts”: pip install ".[texts]" in the folder of Cluster Explorer.'
_FILES = ("tokenizer.json", "onnx/model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_MOST_TOKENS = 128  # of a text; the usual models were trained on no more
_TOKENS_A_BATCH = 512  # about a tenth of a second
_LONGEST_NAME = 200

_FOLDERS: dict[str, Path] = {}  # those that the user has named, by that name
_OFFERED = [DEFAULT_MODEL]  # the last is the app's


class ModelMissing(InputError):
    """The sentence model of this `name` has not been fetched."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"This needs the sentence model {quoted(name, _LONGEST_NAME)}, which is neither downloaded nor read from a "
            "folder unasked. Name it with --text-model, or text_model= in Python."
        )
        self.name = name


@dataclass(frozen=True)
class SentenceModel:
    """A model's `name` or folder, the SHA-256 `digest` of its weights, and the length of its vectors."""

    name: str
    digest: str
    dimensions: int

    @classmethod
    def named(cls, name: str) -> "SentenceModel":
        """Return a model that has been fetched, or raise ModelMissing."""
        runner = _runner(*_files(name))
        return cls(name, runner.digest, runner.dimensions)

    @property
    def method(self) -> str:
        return f"their meaning to the sentence model {quoted(Path(self.name).name)}"

    def encoding(self, texts: Sequence[str]) -> Generator[str, None, Array]:
        """Return the texts' vectors (n, dimensions), each the mean of its tokens' vectors. Yield progress."""
        if SentenceModel.named(self.name) != self:
            raise InputError(f"{quoted(self.name, _LONGEST_NAME)} is not the sentence model that made these topics.")
        runner, done = _runner(*_files(self.name)), 0
        tokens = [runner.tokens(text) for text in texts]
        lengths = np.array([len(ids) for ids in tokens])
        vectors = np.zeros((len(texts), self.dimensions))
        for length in np.unique(lengths[lengths > 0]):  # texts of one length need no padding
            rows, size = np.flatnonzero(lengths == length), _TOKENS_A_BATCH // length
            for batch in np.split(rows, range(size, len(rows), size)):
                yield f"Reading the texts: {done:,} of {len(texts):,} different ones"
                vectors[batch] = runner.run([tokens[row] for row in batch])
                done += len(batch)
        return vectors


def is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def offered_model() -> str:
    """Return the one model that the app's visitors can ask for. Whoever starts the app chooses it."""
    return _OFFERED[-1]


def offer_model(name: str) -> None:
    """Fetch a model, and make it the one that an app in this process offers."""
    with reporting(True):
        finish_reporting(fetching(name))
    _OFFERED.append(name)


def is_fetched(name: str) -> bool:
    try:
        return bool(_files(name))
    except InputError:
        return False


def fetching(name: str) -> Generator[str, None, None]:
    """Make a folder usable, or download a model from Hugging Face unless it is in the cache. Yield progress."""
    _set_up_libraries()
    if os.path.isdir(folder := os.path.expanduser(name)):
        _FOLDERS[name] = Path(folder).resolve()
    elif not _HUB_NAME.fullmatch(name):
        raise InputError(f"{quoted(name, _LONGEST_NAME)} is neither a folder nor a name such as {DEFAULT_MODEL}.")
    elif not is_fetched(name):
        yield from _downloading(name)
    _files(name)


def _downloading(name: str) -> Generator[str, None, None]:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    received: list[float] = []
    outcome = Future[None]()

    class Counting(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            received.append(n or 0)

    def download() -> None:
        try:
            for file in _FILES:
                hf_hub_download(name, file, tqdm_class=Counting)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=download, daemon=True).start()  # a pool's thread would hold up Ctrl-C
    while not wait([outcome], 0.1).done:
        yield f"Downloading the sentence model: {sum(received) / 1e6:.0f} MB"
    if error := outcome.exception():
        raise InputError(
            f"{quoted(name, _LONGEST_NAME)} could not be downloaded from Hugging Face ({type(error).__name__}). "
            f"Check the connection, and that the model has {' and '.join(_FILES)}; or give a folder with them."
        ) from error


def _files(name: str) -> tuple[Path, Path]:
    """Return the paths of a fetched model's tokenizer and weights."""
    _set_up_libraries()
    if folder := _FOLDERS.get(name):
        tokenizer, weights = folder / _FILES[0], folder / _FILES[1]
        weights = weights if weights.is_file() else folder / weights.name
        if not (tokenizer.is_file() and weights.is_file()):
            raise InputError(f"The folder {quoted(name, _LONGEST_NAME)} must hold tokenizer.json and model.onnx.")
        return tokenizer, weights
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    with suppress(HFValidationError):
        cached = [_HUB_NAME.fullmatch(name) and try_to_load_from_cache(name, file) for file in _FILES]
        if isinstance(cached[0], str) and isinstance(cached[1], str):
            return Path(cached[0]), Path(cached[1])
    raise ModelMissing(name)


def _set_up_libraries() -> None:
    """Switch off the libraries' telemetry, which is on by default. They read these variables when first imported."""
    if not is_installed():
        raise InputError(INSTALL)
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


class _Runner:
    """A loaded tokenizer and network."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = local_cores()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would take the cores
        self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        self._tokenizer, self._truncation = Tokenizer.from_file(str(tokenizer)).compile(), Truncation(_MOST_TOKENS)
        with weights.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()
        self.dimensions = self.run([self.tokens("a")]).shape[1]

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text[:MAX_CHARACTERS], padding=None, truncation=self._truncation).ids)

    def run(self, tokens: list[list[int]]) -> Array:
        """Return the vectors (m, dimensions) of texts that have equally many tokens."""
        ids = np.array(tokens, dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {each.name: known[each.name] for each in self._session.get_inputs()})[0]
        return output.mean(axis=1) if output.ndim == 3 else output


@lru_cache(maxsize=1)
def _runner(tokenizer: Path, weights: Path) -> _Runner:
    try:
        return _Runner(tokenizer, weights)
    except Exception as error:  # the libraries' errors have no other class in common
        raise InputError(f"The files are not those of a sentence model in ONNX ({type(error).__name__}).") from error
