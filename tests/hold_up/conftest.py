import json
import os
import subprocess
import sys

import pytest
from support.projects import write_project

FILES = {
    "assay.yml": "lint: {preset: dbt-labs}",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: sales}]}]",
    "models/stg_sales.sql": "select id, cast(amount as integer) as amount from {{ source('raw', 'sales') }}",
    "models/sizes.sql": """
        select id, case when amount > 10 then 'large' else 'small' end as size from {{ ref('stg_sales') }}
        """,
    "models/broken.sql": "select nothing from {{ ref('sizes') }}",
    "models/tests.yml": """
        unit_tests:
          - name: right
            model: sizes
            given: [{input: "ref('stg_sales')", rows: [{id: 1, amount: 20}]}]
            expect: {rows: [{id: 1, size: large}]}
          - name: wrong
            model: stg_sales
            given: [{input: "source('raw', 'sales')", rows: [{id: 1, amount: 2}]}]
            expect: {rows: [{id: 1, amount: 3}]}
        """,
}


class Site:
    """A project with a failing test and a broken model, on which assay runs as a process of its own."""

    def __init__(self, folder, adapter="duckdb"):
        self.folder = write_project(folder / "project", FILES, adapter)
        self.cache = self.folder / "target" / "assay"
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.env = os.environ | {"TMPDIR": str(self.temporary)}
        self.program = [sys.executable, "-m", "assay"]

    def start(self, command):
        return subprocess.Popen(
            [*self.program, *command.split()],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def verdict(self, command):
        return self.verdict_of(self.start(f"{command} --format json"))

    @staticmethod
    def verdict_of(process):
        output, errors = process.communicate(timeout=300)
        assert process.returncode in (0, 1) and "Traceback" not in errors, errors
        return process.returncode, json.loads(output)

    def own_files(self):
        files = (file for file in self.folder.rglob("*") if file.is_file() and self.cache not in file.parents)
        return {file.relative_to(self.folder): file.read_bytes() for file in files}


@pytest.fixture(scope="session")
def new_site(tmp_path_factory):
    return lambda adapter="duckdb": Site(tmp_path_factory.mktemp("site"), adapter)
