"""A Workspace or a TabState as versioned JSON, beside the blobs that it names. See docs/methods/formats.md."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from explorer_core.errors import InputError
from explorer_core.readers.file import Blob

T = TypeVar("T")

FORMAT = "cluster-explorer project"
VERSION = 2
_NOTE = "This file holds the data, as it was uploaded."
_MANY_SITES = 40  # with fewer, `Spec.relocates` changes nothing
_BLOB_NAME = re.compile(r"blob-[0-9a-f]{64}")


class _Heading(msgspec.Struct):
    """A document's format and version. They are read first, as a later version may have changed all the rest."""

    format: str
    version: int
    work: Any = None


def encode(work: object) -> tuple[bytes, dict[str, bytes]]:
    """Return the work's JSON document, and its blobs by name.

    Work that would not be read back as it is shows a bug, and raises ValidationError.
    """
    blobs: dict[str, Blob] = {}

    def named(blob: Blob) -> str:
        blobs[_name_of(blob)] = blob
        return _name_of(blob)

    written = msgspec.json.encode(work, enc_hook=named)
    if msgspec.json.decode(written, type=type(work), dec_hook=lambda _, name: blobs[name]) != work:
        raise msgspec.ValidationError("The work would not be read back as it is.")
    document = {"format": FORMAT, "version": VERSION, "note": _NOTE, "work": msgspec.Raw(written)}
    return msgspec.json.format(msgspec.json.encode(document)), {name: blob.content for name, blob in blobs.items()}


def decode(document: bytes, kind: type[T], read: Callable[[str], bytes] | None) -> T:
    """Return the value of this `kind` in a JSON document, migrated if it is old. Raise InputError if it is damaged.

    `read` gives a blob's bytes by name. Without it the blobs are left empty, which is enough to list the work.
    """
    blobs: dict[tuple[type[Blob], str], Blob] = {}

    def blob_named(blob_type: type[Blob], name: Any) -> Blob:
        if not _BLOB_NAME.fullmatch(name):
            raise ValueError("Expected the name of a blob")
        if (blob_type, name) not in blobs:
            blobs[blob_type, name] = blob_type(read(name) if read else b"")
        if read and _name_of(blobs[blob_type, name]) != name:
            raise ValueError("The data is not what was saved")
        return blobs[blob_type, name]

    try:
        heading = msgspec.json.decode(document, type=_Heading)
        if heading.version > VERSION:
            raise _newer()
        if heading.format != FORMAT or heading.version < 1:
            raise damaged("it does not say that it is a project")
        if heading.version == 1:
            from explorer_core.workspace.migration import from_version_1  # brings in the readers

            heading.work = from_version_1(heading.work, blob_named if read else None)
        _keep_search(heading.work)
        work = msgspec.convert(heading.work, kind, dec_hook=blob_named)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise damaged(str(error)[:200]) from None
    if _has_unknown_fields(heading.work, msgspec.to_builtins(work, enc_hook=str)):
        raise _newer()
    return work


def _keep_search(work: Any) -> None:
    """Set `relocates`, in place, in work that was saved without it and that may have many sites.

    All its Specs get it alike, since a stored run is found by its Spec.
    """
    specs = [spec for spec in objects_with(work, "source") if "relocates" not in spec]
    with suppress(KeyError, TypeError, AttributeError):  # damage, which the decoder reports
        if any(spec["problem"]["k"] >= _MANY_SITES or spec["problem"].get("any_k") for spec in specs):
            for spec in specs:
                spec["relocates"] = True


def blob_names(document: bytes) -> set[str]:
    """Return the names of a document's blobs. It is not decoded, so this works for a later release's too."""
    return set(_BLOB_NAME.findall(document.decode(errors="replace")))


def objects_with(value: Any, key: str) -> Iterator[dict[str, Any]]:
    """Yield every JSON object within `value` that has this key, at any depth."""
    if isinstance(value, dict) and key in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from objects_with(inner, key)


def damaged(why: str) -> InputError:
    return InputError(f"The project is damaged: {why}.")


def _newer() -> InputError:
    return InputError("The project was saved by a later release of Cluster Explorer: upgrade to open it.")


def _name_of(blob: Blob) -> str:
    return f"blob-{blob.digest}"


def _has_unknown_fields(saved: Any, understood: Any) -> bool:
    """Return whether decoding ignored a saved field. It could be a weight or a limit, which changes the result."""
    if isinstance(saved, dict):
        return any(
            name not in understood or _has_unknown_fields(value, understood[name]) for name, value in saved.items()
        )
    return isinstance(saved, list) and any(map(_has_unknown_fields, saved, understood))
