"""A test is selected by any file that it takes rows from."""

import pytest
from support import cli
from support.projects import write_project

FILES = {
    "models/base.sql": "select 1 as id",
    "models/x.sql": "select id from {{ ref('base') }}",
    "seeds/TEST_INPUT_BASE.csv": "id\n2\n",
    "seeds/TEST_OUTPUT_X.csv": "id\n2\n",
    "seeds/TEST_OUTPUT_X.yml": "seeds: [{name: TEST_OUTPUT_X, description: Rows.}]",
    "tests/fixtures/given.csv": "id\n3\n",
    "tests/fixtures/wanted.sql": "select 3 as id",
    "models/tests.yml": """
        unit_tests:
          - name: from_files
            model: x
            given: [{input: ref('base'), format: csv, fixture: given}]
            expect: {format: sql, fixture: wanted}
          - name: inline
            model: base
            given: []
            expect: {rows: [{id: 1}]}
        """,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("by_file"), FILES)


@pytest.mark.parametrize(
    ("path", "test"),
    [
        ("seeds/TEST_OUTPUT_X.yml", "TEST_OUTPUT_X"),
        ("TEST_OUTPUT_X.yml", "TEST_OUTPUT_X"),
        ("seeds/TEST_INPUT_BASE.csv", "TEST_OUTPUT_X"),
        ("tests/fixtures/given.csv", "from_files"),
        ("wanted.sql", "from_files"),
        ("path:tests/fixtures", "from_files"),
    ],
)
def test_a_file_selects_the_tests_that_are_made_of_it(folder, path, test):
    assert {name: each["status"] for name, each in cli.results(folder, "-s", path).items()} == {test: "pass"}
