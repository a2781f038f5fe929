"""Running an SQL expression on a file in SQLite, DuckDB and PostgreSQL, each loaded as its users load it."""

import csv
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import pytest

_INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
_POSTGRES_TYPES = {"DOUBLE": "double precision", "FLOAT": "real"}


def in_sqlite(sql, path):
    """Loaded by pandas, which types the columns."""
    frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return [row[0] for row in database.execute(f"SELECT {sql} FROM t")]


def in_sqlite_as_text(sql, path):
    """Loaded as by the `.import` of SQLite's shell, which stores every cell as text."""
    with path.open(encoding="utf-8-sig", newline="") as file, closing(sqlite3.connect(":memory:")) as database:
        header, *rows = csv.reader(file)
        pd.DataFrame(rows, columns=header).to_sql("t", database, index=False)
        return [row[0] for row in database.execute(f"SELECT {sql} FROM t")]


def in_duckdb(sql, path):
    with closing(duckdb.connect(config={"threads": 1})) as database:
        return [row[0] for row in database.execute(f"SELECT {sql} FROM '{path}'").fetchall()]


@contextmanager
def postgres():
    """Start a server of its own, with no port, and give a function like `in_duckdb`. The types are DuckDB's."""
    if _INITDB is None:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("No PostgreSQL: put `initdb` on PATH (on Debian, `apt-get install postgresql`).")
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(program, *words, text=None):
            command = [Path(_INITDB).resolve().with_name(program), *words]
            done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", user=user, cwd=folder)
            assert done.returncode == 0, done.stderr
            return done.stdout

        def in_postgres(sql, path):
            with closing(duckdb.connect(config={"threads": 1})) as database:
                loaded = database.sql(f"FROM '{path}'")
                names = ['"' + name.replace('"', '""') + '"' for name in loaded.columns]
                types = [_POSTGRES_TYPES.get(str(kind), str(kind)) for kind in loaded.types]
                loaded.write_csv(f"{folder}/rows.csv")
            columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
            script = f"CREATE TEMP TABLE t ({columns});\n\\copy t FROM rows.csv CSV HEADER\nSELECT {sql} FROM t;"
            options = [
                "-XqAt",
                "-v",
                "ON_ERROR_STOP=1",
                "-h",
                folder,
                "-U",
                "test",
                "dbname=postgres client_encoding=UTF8",
            ]
            return [int(line) if line else None for line in run("psql", *options, text=script).splitlines()]

        run("initdb", "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-F -k {folder} -c listen_addresses=''", "start")
        try:
            yield in_postgres
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")
