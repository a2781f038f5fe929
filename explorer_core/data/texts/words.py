"""Splitting texts into words in any script, and finding a table's columns of sentences."""

import re
import unicodedata

from explorer_core.data.columns import describe
from explorer_core.readers.table import Table, spread_rows

MAX_CHARACTERS = 2_000  # that are read of each text
IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # Chinese and Japanese
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # and Thai to Khmer
_SAMPLE = 100  # rows
_SENTENCE = 4  # words a cell, on average, that are neither capitalised nor codes
_LETTERS_A_WORD = 3  # in a script without spaces


class _Letters(dict[int, str]):
    """A table for `str.translate` that keeps letters, marks and spaces. Unlike `\\w`, it keeps Hindi's vowels."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        self[code] = character if category[0] in "LM" else "" if category == "Cf" else "\n"
        return self[code]


_LETTERS = _Letters({ord(" "): " ", ord("'"): "'", ord("’"): "'", ord("-"): " "})


def clauses_in(text: str) -> list[str]:
    """Return a text's runs of lower-case words. Digits and punctuation end a run, and are dropped."""
    return unicodedata.normalize("NFC", text[:MAX_CHARACTERS]).lower().translate(_LETTERS).split("\n")


def words_in(text: str) -> list[str]:
    """Return a text's lower-case words. In a script without spaces, a whole clause is one."""
    return " ".join(clauses_in(text)).split()


def text_columns(table: Table) -> list[str]:
    """Return the columns of free text, the one with the longest cells first."""
    names = [column.name for column in describe(table).values() if column.kind == "text"]
    return sorted(names, key=lambda name: -sum(map(len, _sample(table, name))))


def holds_sentences(table: Table, column: str) -> bool:
    """Return whether most cells are prose: several words that are not mainly capitalised, as names and titles are."""
    cells = _sample(table, column)
    tokens = " ".join(cells).split()
    if 2 * len(cells) < min(table.n_rows, _SAMPLE) or not tokens:
        return False
    words = [max(1, len(UNSPACED.findall(token)) / _LETTERS_A_WORD) * _is_plain_word(token) for token in tokens]
    return sum(words) >= _SENTENCE * len(cells) and 2 * sum(map(bool, words)) >= len(tokens)


def _is_plain_word(token: str) -> bool:
    return token[0].isalpha() and not token[0].isupper() and not re.search(r"[\d/=_@]", token)


def _sample(table: Table, column: str) -> list[str]:
    cells = table.text(column, spread_rows(table.n_rows, _SAMPLE))
    return [cell[:MAX_CHARACTERS] for cell in cells if cell.strip()]
