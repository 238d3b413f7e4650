"""Selecting by a plain word lists fewer tests, and chooses the same as listing all does."""

import json
import random

from support.projects import load, write_project

from assay.core.errors import AssayError
from assay.unit.suite import select_tests

MODELS = {"orders": "marts", "orders_daily": "marts/daily", "people": "staging", "daily": "staging"}
WORDS = [*MODELS, "marts", "staging", "checks", "one", "two", "demo", "nothing"]


def outcome(project, select, exclude, **options):
    try:
        return select_tests(project, select, exclude, **options)
    except AssayError as error:
        return str(error)


def test_a_word_selects_the_same_from_fewer_files(tmp_path):
    models = {f"models/{folder}/{name}.sql": "select 1 as n" for name, folder in MODELS.items()}
    write_project(tmp_path, models)
    rng, chosen = random.Random(1), 0
    for _ in range(12):
        files = {}
        for folder in ("checks", "marts", "staging", "other"):
            tests = [
                {"name": rng.choice(["one", "two", "people"]), "model": rng.choice([*MODELS] * 5 + ["slip"])}
                for _ in range(rng.randint(1, 2))
            ]
            files[f"models/{folder}/tests.yml"] = json.dumps({"unit_tests": tests}, indent=1)
        project = load(write_project(tmp_path, models | files))
        for word in WORDS:
            choice = [word], rng.sample(WORDS, rng.randint(0, 1))
            whole = outcome(project, *choice, is_wanted=lambda *_: True)
            assert outcome(project, *choice) == whole, choice
            chosen += not isinstance(whole, str)
    assert chosen > 40
