"""Which preset a project is closest to. It looks only at names and paths, so it adds no time to a run."""

from __future__ import annotations

from assay.lint.context import Lint
from assay.lint.layers import Layer, folders_of, layer_of
from assay.lint.presets import DBT_LABS, PRESETS, Preset, file_stem
from assay.project.model import Node


def best_preset(lint: Lint) -> str:
    """A tie goes to dbt-labs, which is the best known."""

    def score(preset: Preset) -> tuple[int, bool]:
        return sum(_habits_shared(lint, node, preset) for node in lint.latest_models), preset is DBT_LABS

    return max(PRESETS.values(), key=score).name


def _habits_shared(lint: Lint, node: Node, preset: Preset) -> int:
    layer = layer_of(node, preset, lint.layer_patterns)
    habits = [layer is not None, node.name.isupper() == preset.names_in_capitals]
    if layer in (Layer.STAGING, Layer.INTERMEDIATE):
        habits.append((folders_of(node)[:1] == ("marts",)) == preset.mirrors_warehouse)
    if layer is Layer.STAGING:
        habits.append("__" in node.name if preset.staging_names_source else _is_plain(node, preset))
    if path := lint.places.yaml_path(node):
        if file_stem(path) == node.name:
            habits.append(preset.allows_model_files)
        else:
            habits.append(preset.allows_folder_files and _is_named_as_in(preset, path))
    return sum(habits)


def _is_plain(node: Node, preset: Preset) -> bool:
    return "__" not in node.name and node.name.isupper() == preset.names_in_capitals


def _is_named_as_in(preset: Preset, path: str) -> bool:
    has_prefix = file_stem(path).startswith("_") == bool(preset.yaml_prefix)
    return has_prefix and preset.yaml_subject(path, "models") is not None
