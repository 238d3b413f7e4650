"""The lines of YAML that settle a doubt about types."""

from __future__ import annotations

import json
from collections.abc import Sequence

from assay.execution.job import Job
from assay.execution.mocks import TypedMock
from assay.schema.origins import UntypedOrigin
from assay.sql.shapes import InputColumn


def where_to_declare(columns: Sequence[tuple[TypedMock, InputColumn]], passing: Job) -> str:
    places: dict[str, dict[str, str]] = {}
    for mock, column in columns:
        types = (job.mocks[mock.name].types for job in passing.jobs() if mock.name in job.mocks)
        node, type_ = mock.mock.node, next(each[column] for each in types if column in each).name.lower()
        origins = mock.mock.untyped_origins(column.name)
        # A computed column's type says little about those it is made from, so it is declared itself.
        if not origins or not all(each.has_same_type for each in origins):
            origins = [UntypedOrigin(node, column.name)]
        for source, name, _ in origins:
            path = source.entry.get("patch_path") or source.path
            file = f" in {path.split('://')[-1]}" if path.endswith((".yml", ".yaml")) else " in YAML"
            place = f"Under the columns of {source.call}{file}"
            if source != node:
                place += f", from which {node.call} gets {column.name}"
            places.setdefault(place, {})[name] = type_
    lines = ["Declare the real type."]
    for place, named in places.items():
        lines.append(f"{place}:")
        lines += [f"  - {{name: {_yaml(name)}, data_type: {_yaml(type_)}}}" for name, type_ in named.items()]
    return "\n".join([*lines, "Or run `assay generate sources`, which declares the types of all sources."])


def _yaml(text: str) -> str:
    is_plain = text.replace(" ", "_").isidentifier() and text.lower() not in _YAML_WORDS
    return text if is_plain else json.dumps(text, ensure_ascii=False)


_YAML_WORDS = ("true", "false", "yes", "no", "on", "off", "null")
