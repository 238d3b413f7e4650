"""Edits to YAML and Markdown give what a fresh `dbt parse` gives, or are left to dbt."""

import os
import shutil
from pathlib import Path

import pytest
import yaml
from support.parity import disagreements, fresh_parse, held_parse
from support.projects import write_files, write_project

from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project
from assay.reparse.properties.narrowing import narrowed

CASES = yaml.safe_load(Path(__file__).with_name("properties.yml").read_bytes())


def options_for(folder):
    return ProjectOptions(project_dir=folder, dbt=os.environ.get("ASSAY_DBT"))


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("properties") / "demo", CASES["project"], "postgres")
    load_project(options_for(folder))
    return folder


@pytest.fixture
def folder(parsed, tmp_path):
    return shutil.copytree(parsed, tmp_path / "demo")


def edit(folder, changes):
    """For each file: its new text, replacements, or None to delete it."""
    for path, change in changes.items():
        if change is None:
            (folder / path).unlink()
        elif isinstance(change, str):
            write_files(folder, {path: change})
        else:
            text = (folder / path).read_text()
            for old, new in change.items():
                assert old in text
                text = text.replace(old, new)
            (folder / path).write_text(text)


@pytest.mark.parametrize("name", CASES["without dbt"])
def test_an_edit_gives_what_dbt_gives(folder, name):
    edit(folder, CASES["without dbt"][name])
    held = held_parse(options_for(folder))
    assert (held.refusal, held.started_dbt) == ("", False)
    assert disagreements(held, fresh_parse(options_for(folder))) == []


@pytest.mark.parametrize("name", CASES["left to dbt"])
def test_an_edit_that_is_wrong_or_reaches_further_starts_dbt(folder, name):
    def stop(*_):
        raise InterruptedError

    edit(folder, CASES["left to dbt"][name])
    with pytest.raises(InterruptedError):
        load_project(options_for(folder), stop)


def test_only_the_edited_entry_of_a_long_file_is_parsed():
    old = "models:\n" + "".join(f"  - name: m{number}\n    description: a\n" for number in range(500))
    new = old.replace("m7\n    description: a", "m7\n    description: b")
    documents = map(yaml.safe_load, narrowed(old, new, lambda text: False))
    assert [[model["name"] for model in each["models"]] for each in documents] == [["m0", "m7"]] * 2


def test_entries_that_fall_into_another_section_are_parsed():
    old = "models:\n- name: a\n- name: b\n- name: c\n"
    new = old.replace("- name: b", "seeds:\n- name: b")
    assert narrowed(old, new, lambda text: False) == (old, new)


LONG_SOURCE = (
    "sources:\n  - name: shop\n    tables:\n"
    + "".join(f"      - name: t{number}\n        description: a\n" for number in range(300))
    + "    loader: one\n"
)


def test_only_the_edited_table_of_a_long_source_is_parsed():
    _, text = narrowed(LONG_SOURCE, LONG_SOURCE.replace("t7\n", "u7\n"), lambda text: False)
    tables = [{"name": name, "description": "a"} for name in ("t0", "u7")]
    assert yaml.safe_load(text) == {"sources": [{"name": "shop", "tables": tables, "loader": "one"}]}


def test_an_edit_to_a_long_source_itself_concerns_every_table():
    new = LONG_SOURCE.replace("loader: one", "loader: two")
    assert narrowed(LONG_SOURCE, new, lambda text: False) == (LONG_SOURCE, new)
