"""A project as real disks hold it gives the same answers as a plain one."""

import json
import os

import pytest
from support.commands import call, commit_all, git
from support.projects import write_project

pytestmark = pytest.mark.slow

MODEL = "models/marts/ventes d'été/orders.sql"
FILES = {
    ".gitignore": "target/\nlogs/\n",
    ".dbtignore": "models/draft.sql\n",
    "models/draft.sql": "select {{ broken",
    "assay.yml": "limits:\n  seconds: 20\nlint:\n  preset: dbt-labs\n",
    "macros/prix à payer.sql": """
        {% macro doubled(column) %}
            case
                when {{ column }} is null then 0
                else {{ column }} * 2
            end
        {% endmacro %}

        {% macro refuse() %}
            {{ exceptions.raise_compiler_error('no') }}
        {% endmacro %}
    """,
    "models/staging/stg_orders.sql": "select\n    1 as id,\n    2 as amount\n",
    "models/marts/hard_coded.sql": "-- Café\nselect\n    id\nfrom main.stg_orders\n",
    "models/marts/refused.sql": "select\n    {% if execute %}{{ refuse() }}{% endif %} 1 as id\n",
    MODEL: """
        select
            id,
            {{ doubled('amount') }} as twice,
            case
                when amount > 10 then 'très
        grand'
                else 'petit'
            end as size
        from {{ ref('stg_orders') }}
        where id > 0
    """,
    "tests/fixtures/ordres été.csv": "id,amount\n1,11\n",
    "models/marts/ventes d'été/unit tests.yml": """
        unit_tests:
          - name: passes
            model: orders
            given:
              - {input: ref('stg_orders'), format: csv, fixture: ordres été}
            expect:
              rows:
                - {id: 1, twice: 22, size: "très\\ngrand"}
          - name: fails
            model: orders
            given:
              - input: ref('stg_orders')
                format: csv
                rows: |
                  id,amount
                  1,12
            expect:
              rows:
                - {size: énorme 大}
          - {name: stops, model: refused, given: [], expect: {rows: []}}
    """,
}
# As on Windows, where output that is piped, and a file opened with no encoding, are not UTF-8.
WINDOWS_LIKE = {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
WINDOWS_LIKE["PYTHONWARNINGS"] = "always::EncodingWarning"


class Place:
    def __init__(self, repository, subfolder, newline, start_in, env):
        self.root, self.newline, self.env = write_project(repository / subfolder, FILES), newline, env
        for file in filter(os.path.isfile, self.root.rglob("*")):
            file.write_bytes(file.read_bytes().replace(b"\n", newline))
        self.repository, self.start = commit_all(repository), self.root / start_in

    def run(self, *words, status=0):
        done = call(self.start, "assay", *words, env=os.environ | self.env, status=status)
        assert not [line for line in done.stderr.splitlines() if "EncodingW" in line and "src/assay" in line]
        return done.stdout

    def json(self, *words, status=0):
        answer = json.loads(self.run(*words, "--format", "json", status=status))
        for result in answer.get("results", ()):
            result.pop("seconds", None)
        return answer


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Place(tmp_path_factory.mktemp("plain"), ".", b"\n", ".", {})


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    repository = tmp_path_factory.mktemp("awkward") / "Mes données [2] (R&D)"
    return Place(repository, "équipe 1/dbt", b"\r\n", "models/marts", WINDOWS_LIKE)


@pytest.fixture(autouse=True)
def as_committed(awkward, plain):
    yield
    for place in (awkward, plain):
        git(place.repository, "reset", "--hard")
        git(place.repository, "clean", "-fd")


def test_results_and_coverage_are_the_same(awkward, plain):
    found = awkward.json("test", "--coverage", status=1)
    assert found == plain.json("test", "--coverage", status=1)
    results = {each["name"]: (each["status"], each["line"]) for each in found["results"]}
    assert (results["passes"], results["fails"], results["stops"][0]) == (("pass", 2), ("fail", 9), "error")
    branches = {(each["path"], each["line"], each["covered"]) for each in found["branches"]}
    assert {(MODEL, 5, True), (MODEL, 7, False)} <= branches
    assert awkward.json("dry-run", status=1) == plain.json("dry-run", status=1)


def test_piped_output_is_utf_8(awkward):
    assert "énorme 大" in awkward.run("test", "-s", "fails", status=1)


@pytest.mark.parametrize("selector", ["../marts/refused.sql", "models\\marts\\refused.sql"])
def test_a_file_is_selected_from_a_subfolder_or_with_backslashes(awkward, selector):
    assert [each["name"] for each in awkward.json("test", "-s", selector, status=1)["results"]] == ["stops"]


def test_lint_takes_a_path_from_a_subfolder(awkward):
    findings = awkward.json("lint", "ventes d'été/orders.sql")["findings"]
    assert {each["path"] for each in findings if each["path"].endswith(".sql")} == {MODEL}


def test_mutate_since_finds_the_changed_line(awkward, plain):
    found = []
    for place in (awkward, plain):
        file = place.root / MODEL
        file.write_bytes(file.read_bytes().replace(b"> 10", b">= 11"))
        tests = file.with_name("unit tests.yml")
        tests.write_bytes(tests.read_bytes().replace("énorme 大".encode(), '"très\\ngrand"'.encode()))
        found.append(place.json("mutate", "-s", "orders", "--since", "HEAD")["mutants"])
    assert found[0] == found[1]
    assert {(each["path"], each["line"]) for each in found[0]} == {(MODEL, 5)}


def test_fixes_are_the_same_and_keep_the_line_endings(awkward, plain):
    assert awkward.json("lint", status=1) == plain.json("lint", status=1)
    before = contents(plain)
    for place in (awkward, plain):
        place.run("lint", "--unsafe-fixes", status=1)
    fixed = contents(plain)
    assert [path for path in before if path in fixed and fixed[path] != before[path]]
    for path, content in contents(awkward).items():
        assert content.replace(b"\r\n", b"\n") == fixed.pop(path)
        assert path not in before or content.count(b"\n") == content.count(b"\r\n"), path
    assert not fixed


def contents(place):
    paths = git(place.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    return {path: (place.root / path).read_bytes() for path in paths if (place.root / path).is_file()}
