"""Small dbt projects for tests."""

import os
import textwrap

from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project

PROFILES = {
    "duckdb": "{type: duckdb, path: warehouse.duckdb}",
    "postgres": "{type: postgres, host: 127.0.0.1, port: 1, user: u, password: p, dbname: db, schema: s}",
}


def write_files(folder, files):
    """Text is dedented; bytes are written as they are."""
    for path, content in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
        )
    return folder


def write_project(folder, files, adapter="duckdb"):
    """Adds a dbt_project.yml for the project `demo` and, unless `adapter` is None, a profile."""
    defaults = {"dbt_project.yml": "name: demo\nprofile: demo\n"}
    if adapter:
        defaults["profiles.yml"] = f"demo:\n  target: dev\n  outputs:\n    dev: {PROFILES[adapter]}\n"
    return write_files(folder, defaults | files)


def load(folder, workspace=None, on_parse=lambda: None, **options):
    """Parses with the dbt in ASSAY_DBT, if that is set. `on_parse` is called if dbt starts."""
    given = ProjectOptions(project_dir=folder, dbt=os.environ.get("ASSAY_DBT"), **options)
    return load_project(given, on_parse, workspace=workspace)
