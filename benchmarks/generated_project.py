"""Writes a seeded dbt project: layers of models over a few sources that declare no columns."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import yaml
from join_model import JoinModel, random_model, random_rows

SEED = 1
TESTS_PER_MODEL = 3
SOURCES = ["orders", "payments", "refunds", "shipments"]
LAYERS = ["base", "enriched", "combined", "marts", "reports"]

# Nothing connects to the last two.
TARGETS: dict[str, dict[str, Any]] = {
    "duckdb": {"path": "bench.duckdb"},
    "postgres": {"host": "127.0.0.1", "port": 1, "user": "u", "password": "", "dbname": "db", "schema": "s"},
    "bigquery": {"method": "oauth-secrets", "token": "unused", "project": "bench", "dataset": "s"},
}

CREATE_SOURCES = """\
{% macro create_sources() %}
    {% do run_query('create schema if not exists raw') %}
    {% for table in graph.sources.values() %}
        {% do run_query('create or replace table raw.' ~ table.name
            ~ ' (id integer, account_id integer, status text, event_date date, amount bigint)') %}
    {% endfor %}
{% endmacro %}
"""


@dataclass
class GeneratedProject:
    folder: Path
    test_count: int
    middle_model: Path


def generate(folder: Path, model_count: int, adapter: str) -> GeneratedProject:
    """`folder` must not exist. Models are shared evenly among the layers."""
    folder.mkdir(parents=True)
    write_settings(folder, adapter)
    random = Random(SEED)
    parents = [f"source('raw', '{table}')" for table in SOURCES]
    width = model_count // len(LAYERS)
    for layer in LAYERS:
        models = [random_model(f"{layer}_{number:03}", parents, random) for number in range(width)]
        for model in models:
            tests = [unit_test(model, number, random) for number in range(TESTS_PER_MODEL)]
            write(folder / "models" / layer / f"{model.name}.sql", model.sql())
            write_yaml(folder / "models" / layer / f"{model.name}.yml", {"unit_tests": tests})
        parents = [f"ref('{model.name}')" for model in models]
    return GeneratedProject(folder, width * len(LAYERS) * TESTS_PER_MODEL, middle_model(folder))


def middle_model(folder: Path) -> Path:
    """A model of the middle layer that has children as well as parents."""
    middle, below = (folder / "models" / layer for layer in LAYERS[len(LAYERS) // 2 :][:2])
    children = "".join(path.read_text() for path in below.glob("*.sql"))
    return next(path for path in sorted(middle.glob("*.sql")) if f"ref('{path.stem}')" in children)


def unit_test(model: JoinModel, number: int, random: Random) -> dict[str, Any]:
    while True:
        facts, related = random_rows(5, random), random_rows(4, random)
        if expected := model.evaluate(facts, related):
            return {
                "name": f"{model.name}_case_{number}",
                "model": model.name,
                "given": [{"input": model.facts, "rows": facts}, {"input": model.related, "rows": related}],
                "expect": {"rows": expected},
            }


def write_settings(folder: Path, adapter: str) -> None:
    project = {
        "name": "bench",
        "profile": "bench",
        "flags": {"send_anonymous_usage_stats": False},
        "models": {"bench": {"+materialized": "table"}},
    }
    profile = {"target": "dev", "outputs": {"dev": {"type": adapter, **TARGETS[adapter]}}}
    source = {"name": "raw", "tables": [{"name": table} for table in SOURCES]}
    write_yaml(folder / "dbt_project.yml", project)
    write_yaml(folder / "profiles.yml", {"bench": profile})
    write_yaml(folder / "models" / "sources.yml", {"sources": [source]})
    write(folder / "macros" / "create_sources.sql", CREATE_SOURCES)


def write_yaml(path: Path, content: dict[str, Any]) -> None:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    write(path, yaml.dump(content, Dumper=dumper, sort_keys=False, default_flow_style=None, width=200))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
