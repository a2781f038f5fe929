"""Writing files so that a failure leaves no half file, and no output takes the place of an input."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.phrases import quoted


def file_stem(name: str) -> str:
    """The beginning of a download's name, from the name of its table."""
    return re.sub(r"\W+", "-", Path(name).stem).strip("-")[:80] or "table"


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse, before the work is done, what could not or must not be written."""
    for i, path in enumerate(outputs):
        try:
            reason = _obstacle(path, inputs, outputs[:i])
        except OSError as error:
            reason = error.strerror
        if reason:
            raise _refusal(path, reason)


def write_all(files: Mapping[Path, Iterable[bytes]]) -> None:
    """Each file is written beside its place, and none is moved there until all are whole."""
    staged: dict[Path, Path] = {}
    try:
        for path, pieces in files.items():
            with _refusing(path):
                if path.exists() and not path.is_file():  # a pipe or a device can be written to, but not replaced
                    with path.open("wb") as file:
                        file.writelines(pieces)
                else:
                    staged[path] = _real(path).with_name(f".{secrets.token_hex(8)}.part")
                    _write_part(staged[path], path, pieces)
        for path, part in staged.items():
            with _refusing(path):
                part.replace(_real(path))
    finally:
        for part in staged.values():
            if os.path.lexists(part):
                part.unlink()


def _write_part(part: Path, path: Path, pieces: Iterable[bytes]) -> None:
    """With the permissions of the file that it will replace."""
    with part.open("xb") as file:
        if path.exists():
            shutil.copymode(path, part)
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(path, error.strerror) from None


def _obstacle(path: Path, inputs: Sequence[Path], earlier: Sequence[Path]) -> str | None:
    if any(_same(path, other) for other in inputs):
        return "it is the input, so choose another name"
    if any(_same(path, other) for other in earlier):
        return "it is named for two outputs"
    if path.is_dir():
        return "it is a folder"
    if not path.exists() and not _real(path).parent.is_dir():
        return "its folder does not exist"
    if not os.access(path if path.exists() else _real(path).parent, os.W_OK):
        return "permission is denied"
    if path.is_file():
        try:
            os.close(os.open(path, os.O_WRONLY))  # on Windows, only opening a file shows that Office has locked it
        except PermissionError:
            return "it is open in another program, such as Excel or PowerPoint, so close it there"
    return None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _same(path: Path, other: Path) -> bool:
    return _real(path) == _real(other) or (path.exists() and other.exists() and path.samefile(other))


def _refusal(path: Path, reason: str | None) -> InputError:
    return InputError(f"The file {quoted(str(path), 200)} cannot be written: {reason}.")
