"""After any series of edits, assay holds the project that a fresh `dbt parse` gives, or both refuse it."""

import os
import random
from pathlib import Path

import pytest
import yaml
from support.parity import disagreements, fresh_parse, held_parse
from support.projects import write_files

from assay.dbt.options import ProjectOptions

FILES, CHOICES = (
    yaml.safe_load(Path(__file__).with_name(name).read_bytes())
    for name in ("edited_project.yml", "edits.yml")
)
EDITS = [(path, old, new) for path in CHOICES for old, news in CHOICES[path].items() for new in news]
EDITS += [(path, "\n", "\r\n") for path, text in FILES.items() if "\n" in text and "\r" not in text]
EDITS += [(path, "WHOLE", f"\ufeff{FILES[path]}") for path in ("macros/money.sql", "models/docs.md")]
ORDERS, MARTS = "models/marts/orders.sql", "models/marts/marts.yml"
USUAL = [
    (ORDERS, "['card', 'cash']", "['card']"),
    (ORDERS, "{# ORDERS #}", "{{ ref('countries') }} {{ source('shop', 'customers') }}"),
    ("macros/money.sql", "100", "1000"),
    (MARTS, "One row for each order.", "Every order."),
    (MARTS, "# COLUMNS", "- {name: card, data_type: int}"),
    (MARTS, "# TESTS", "- not_null"),
    (MARTS, "{id: 1}", "{id: 2}"),
    (ORDERS, "{# ORDERS #}", ""),
]
NEW_MODEL = [("models/staging/fresh.sql", "WHOLE", "select * from {{ ref('leaf') }}")]
SUBTLE = {
    "a schema is named after plain SQL": [
        ("macros/names.sql", "{# SCHEMA #}", "_{{ node.raw_code | length }}"),
        (ORDERS, "{# ORDERS #}", "where true"),
    ],
    "a config is made of plain SQL": [
        ("models/marts/leaf.sql", "{# LEAF #}", "{{ config(meta={'size': model.raw_code | length}) }}"),
        ("models/marts/leaf.sql", "as id", "as number"),
    ],
    "a test's argument calls a macro that has a ref": [
        ("macros/money.sql", "{# UNUSED #}", "{{ ref('leaf') }}"),
        (MARTS, "# TESTS", '- {positive: {arguments: {least: "{{ unused() }}"}}}'),
    ],
    "a source is read twice": [
        ("models/staging/stg_customers.sql", "{# STATIC #}", "{{ source('shop', 'customers') }} {{ this }}")
    ],
    "a source table is enabled": [("models/staging/sources.yml", "enabled: false", "enabled: true")],
    "only Python refuses a macro": [("macros/money.sql", "unused()", "unused(a, a)")],
    "a tab ends a YAML file": [(MARTS, "# MARTS", "\t")],
}


def edited(edits):
    """Of two edits to one place, the later counts."""
    files, moves = dict(FILES), {}
    for (path, old), new in {(path, old): new for path, old, new in edits}.items():
        if old == "PATH":
            moves[path] = new
        elif old == "WHOLE":
            files[path] = new
        elif files[path]:
            files[path] = files[path].replace(old, new)
    return {moves.get(path, path): text for path, text in files.items() if text is not None}


class Checkout:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch, self.files = folder, monkeypatch, {}

    def save(self, edits):
        files = edited(edits)
        given = yaml.safe_load(files.pop("OPTIONS"))
        for path in self.files.keys() - files.keys():
            (self.folder / path).unlink()
        write_files(self.folder, {path: text.encode() for path, text in files.items() - self.files.items()})
        self.files = files
        self.monkeypatch.delenv("ASSAY_TEST_LATE", raising=False)
        for name, value in given.pop("env").items():
            self.monkeypatch.setenv(name, value)
        return ProjectOptions(project_dir=self.folder, dbt=os.environ.get("ASSAY_DBT"), **given)

    def check(self, edits):
        options = self.save(edits)
        held = held_parse(options)
        found = disagreements(held, fresh_parse(options))
        assert not found, "\n".join(["After these edits:", *map(repr, edits), *found[:10]])
        return held

    def edit_at_random(self, seed, steps):
        chance, edits = random.Random(seed), []
        assert self.check(edits).facts
        for _ in range(steps):
            tried = [edit for edit in edits if chance.random() > 0.1]  # some are undone
            tried += chance.sample(EDITS, chance.choice([1, 1, 1, 2]))
            if self.check(tried).facts:  # otherwise the next step mends the project, and edits on
                edits = tried


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    return Checkout(tmp_path, monkeypatch)


def test_each_edit_names_a_text_that_is_there():
    assert [edit for edit in EDITS + USUAL if edited([edit]) == FILES] == []


def test_the_usual_edits_do_not_start_dbt(checkout):
    assert held_parse(checkout.save([])).started_dbt
    for count, edit in enumerate(USUAL, 1):
        held = checkout.check(USUAL[:count])
        assert (bool(held.facts), held.started_dbt) == (True, False), edit


@pytest.mark.slow
@pytest.mark.parametrize("name", SUBTLE)
def test_an_edit_with_a_subtle_effect(checkout, name):
    *first, last = SUBTLE[name]
    assert held_parse(checkout.save(first)).facts
    assert checkout.check([*first, last]).facts


@pytest.mark.slow
@pytest.mark.versions
def test_each_version_of_dbt(checkout):
    """Each start of another dbt takes seconds, so all the usual edits are one."""
    assert held_parse(checkout.save([])).facts
    assert checkout.check([*USUAL[:-1], *NEW_MODEL]).facts
    assert checkout.check([*USUAL[:-1], *NEW_MODEL, ("dbt_project.yml", "staged", "early")]).facts


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
def test_random_edits(checkout, seed):
    checkout.edit_at_random(seed, steps=10)
