"""What a recogniser gives back: a `SetUp` if the file leaves no real doubt, or a `Question` if it reads two ways."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from explorer_core.errors import InputError

Options = Mapping[str, Any]  # stored values, by the name of their field in the Spec

AS_PLAIN_TABLE = "Treat as a plain table"


@dataclass(frozen=True)
class SetUp:
    """The `changes` to a new file's Spec that an expert would make, and one `sentence` that tells the user."""

    changes: Options
    sentence: str


class Question(InputError):
    """Only the user can say what the file is. `answers` has the options that settle it, by the label of a button.

    An answer's options are given to the recognisers as the user's own. The command line prints them as flags.
    """

    def __init__(self, sentence: str, answers: Mapping[str, Options]) -> None:
        super().__init__(sentence)
        self.answers = {**answers, AS_PLAIN_TABLE: {"kind": "table"}}
