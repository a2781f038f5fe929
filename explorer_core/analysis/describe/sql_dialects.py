"""How each database writes names, text and types in SQL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    """One database's spelling of SQL.

    Attributes:
        name_marks: the marks that open and close a column's name.
        text_type, number_type: the types to cast to.
        backslashes: whether a backslash escapes a quote in text, in place of a second quote.
        trims_names: whether a table loaded from a CSV file usually loses the spaces around its names.
        text_prefix: what stands before text, so that it is read as Unicode.
    """

    title: str
    name_marks: str
    text_type: str
    number_type: str
    backslashes: bool = False
    trims_names: bool = True
    text_prefix: str = ""

    def name(self, name: str) -> str:
        """Quote a column's name."""
        opening, closing = self.name_marks[0], self.name_marks[1]
        name = name.replace("\0", "")
        inner = _backslashed(name, closing) if self is BIGQUERY else name.replace(closing, 2 * closing)
        return opening + inner + closing

    def text(self, text: str) -> str:
        """Quote a value."""
        text = text.replace("\0", "")
        inner = _backslashed(text, "'") if self.backslashes else text.replace("'", "''")
        return f"{self.text_prefix}'{inner}'"


# CHAR is the one type of text that MySQL, with ANSI_QUOTES, casts to as well.
ANSI = Dialect("Standard SQL, DuckDB", '""', "CHAR(255)", "DOUBLE PRECISION")
# SQLite takes an unknown name in double quotes for text. In backticks it is an error.
SQLITE = Dialect("SQLite", "``", "TEXT", "REAL", trims_names=False)
BIGQUERY = Dialect("BigQuery", "``", "STRING", "FLOAT64", backslashes=True)
DIALECTS = {
    "ansi": ANSI,
    "sqlite": SQLITE,
    "postgres": Dialect("PostgreSQL", '""', "TEXT", "DOUBLE PRECISION"),
    "mysql": Dialect("MySQL", "``", "CHAR", "DOUBLE", backslashes=True),
    "bigquery": BIGQUERY,
    "spark": Dialect("Spark", "``", "STRING", "DOUBLE", backslashes=True, trims_names=False),
    "sqlserver": Dialect("SQL Server", "[]", "NVARCHAR(MAX)", "FLOAT", text_prefix="N"),
}


def _backslashed(text: str, mark: str) -> str:
    return text.replace("\\", "\\\\").replace(mark, f"\\{mark}").replace("\n", "\\n").replace("\r", "\\r")
