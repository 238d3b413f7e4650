"""What dbt_project.yml sets for the nodes of a folder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any


def folder_layers(level: Any, fqn: Sequence[str]) -> list[dict[str, Any]]:
    """From the outermost in, not rendered. `level` is a section of the file."""
    layers = []
    for part in (*fqn, None):
        if not isinstance(level, dict):
            break
        own = {key: value for key, value in level.items() if str(key)[:1] == "+" or type(value) is not dict}
        layers.append({str(key).removeprefix("+").strip(): value for key, value in own.items()})
        level = level.get(part)
    return [layer for layer in layers if layer]
