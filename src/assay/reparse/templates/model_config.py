"""Works out a model's config, and its place in the warehouse.

Only the usual keys are worked out. For the others, an example is needed: a model that dbt has parsed, which
is given the same values for them.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from assay.files.text import decode
from assay.files.yaml_tree import parse_yaml
from assay.project.build import node_of
from assay.project.model import REFABLE, Node
from assay.render.names import own_relation
from assay.render.variables import Var
from assay.reparse.draft import Draft, Entry
from assay.reparse.folder_config import folder_layers
from assay.reparse.registering import NODE_FIELDS, PartlyKnown, Registrar
from assay.reparse.store import NeedsDbt
from assay.templating import has_jinja
from assay.templating.settings import render_setting

Layer = dict[str, Any]
_HOOKS = ("pre-hook", "post-hook")
_PLACE = ("database", "schema", "alias")
_DEFAULTS: Layer = {
    **dict.fromkeys((*_PLACE, "incremental_strategy", "unique_key", "full_refresh")),
    "materialized": "view",
    "on_schema_change": "ignore",
    "meta": {},
    "persist_docs": {},
    **{key: [] for key in ("tags", *_HOOKS)},
}
# dbt does not check these, and leaves them out if they are not set.
_FREE = (
    *("cluster_by", "dist", "file_format", "indexes", "partition_by", "sort", "sort_type", "transient"),
    *("incremental_predicates", "merge_exclude_columns", "merge_update_columns"),
    *("snowflake_warehouse", "sql_header"),
)
# Adapters take the model's place from these too.
_OTHER_PLACES = re.compile(r"project|dataset|dbname|.*catalog.*|table_format|quoting")
_OF_A_MODEL = ("this", "model", "config", "ref", "source", "schema", "database")
_BESIDE_CONFIG = ("meta", "docs", "group", "access", "tags", "contract")  # in a model's YAML entry


def _are_texts(value: Any) -> bool:
    return all(isinstance(each, str) for each in _listed(value))


_IS_VALID: Mapping[str, Callable[[Any], bool]] = {
    **dict.fromkeys(_DEFAULTS, lambda value: isinstance(value, str)),
    **dict.fromkeys(("tags", "unique_key"), _are_texts),
    **dict.fromkeys(("meta", "persist_docs"), lambda value: isinstance(value, dict)),
    # dbt reads a hook as JSON if it can.
    **dict.fromkeys(_HOOKS, lambda v: _are_texts(v) and not any(map(_may_be_json, _listed(v)))),
    **dict.fromkeys(_FREE, lambda value: value is not None),
    "full_refresh": lambda value: isinstance(value, bool),
}


class ModelConfigs:
    def __init__(self, draft: Draft, registrar: Registrar) -> None:
        self._draft, self._project, self._registrar = draft, draft.before, registrar

    def applied(
        self,
        entry: Entry,
        text: str,
        calls: list[Layer],
        example: Node,
        its_text: str,
        its_calls: list[Layer],
    ) -> Entry:
        own, its = self._layers(entry, text, calls), self._layers(example.entry, its_text, its_calls)
        if _unusual(own[0]) != _unusual(its[0]):
            raise NeedsDbt(f"{entry['name']} has config that only dbt can check")
        if self._worked_out(example.entry, *its, example) != example.entry:
            raise NeedsDbt(f"dbt gives {example.name} another config than assay does")
        result = self._worked_out(entry, *own, example)
        config = result["config"]
        if (
            config["contract"]["enforced"]
            or config["incremental_strategy"] == "microbatch"
            or (config["materialized"], result["access"]) == ("ephemeral", "public")
        ):
            raise NeedsDbt(f"{entry['name']} has config that only dbt can check")
        earlier = self._project.nodes.get(entry["unique_id"])
        if earlier and earlier.entry["group"] != result["group"]:
            raise NeedsDbt(f"{entry['name']} is in another group")
        if earlier and earlier.entry["access"] != result["access"]:
            raise NeedsDbt(f"the access to {entry['name']} has changed")
        if not earlier or any(earlier.entry[key] != result[key] for key in (*_PLACE, "relation_name")):
            self._check_place(result)
        return result

    def check_names(self, node: Node) -> None:
        """The project's own generate_schema_name and its kin may read a node's refs. Here that fails."""
        for part in filter(self._has_own_macro, _PLACE):
            self._generated(part, node.entry, node)

    def _has_own_macro(self, part: str) -> bool:
        return any(m.path and m.name.endswith(f"generate_{part}_name") for m in self._project.macros.values())

    def _layers(self, entry: Entry, text: str, calls: list[Layer]) -> tuple[list[Layer], list[str], Layer]:
        """From the weakest to the strongest. Then the tags in dbt's order, and the place as it is written."""
        section = self._project.packages[self._project.name].config.get("models")
        folders, patch = folder_layers(section, entry["fqn"]), self._of_yaml(entry)
        rendered = [{key: self._rendered(key, value) for key, value in layer.items()} for layer in folders]
        written = {key: layer[key] for layer in (*folders, patch) for key in _PLACE[:2] if key in layer}
        for key, value in ((key, call[key]) for call in calls for key in _PLACE[:2] if key in call):
            if len(calls) > 1 or not re.search(
                rf"""\b{key}\s*=\s*['"]{re.escape(str(value))}['"]\s*[,)]""", text
            ):
                raise NeedsDbt(f"the {key} of {entry['name']} is worked out")
            written[key] = value
        layers = [_checked(layer) for layer in (*rendered, patch, *calls)]
        tags = [tag for layer in (*rendered, *calls, patch) for tag in _listed(layer.get("tags", []))]
        return layers, list(dict.fromkeys(tags)), written

    def _rendered(self, key: str, value: Any) -> Any:
        project = self._project
        if key.replace("_", "-") in _HOOKS:
            return value
        if isinstance(value, dict):
            return {name: self._rendered(key, inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._rendered(key, inner) for inner in value]
        if not isinstance(value, str) or not has_jinja(value):
            return value
        if "vars.yml" in self._draft.inputs.contents:
            raise NeedsDbt("the config in dbt_project.yml may read vars.yml")
        env = self._registrar.shared.project.env
        return render_setting(value, env=env, variables=project.cli_vars, target=project.target.context)

    def _of_yaml(self, entry: Entry) -> Layer:
        if not entry["patch_path"]:
            return {}
        package, _, path = entry["patch_path"].partition("://")
        content = self._draft.earlier_content(path) if package == self._project.name else None
        listed = parse_yaml(decode(content, path), path).value().get("models") if content else None
        for found in (each for each in listed or () if each["name"] == entry["name"]):
            beside, own = {k: found[k] for k in _BESIDE_CONFIG if found.get(k)}, found.get("config") or {}
            if not beside.keys() & {*own, "tags"} and not re.search(r"\{[{%#]", repr(beside | own)):
                return {**beside, **own}
        raise NeedsDbt(f"the YAML entry of {entry['name']} has config that only dbt can read")

    def _worked_out(
        self, entry: Entry, layers: list[Layer], tags: list[str], written: Layer, example: Node
    ) -> Entry:
        config = {key: value for key, value in example.config.items() if key not in _FREE} | _DEFAULTS
        for key, value in (item for layer in layers for item in layer.items() if item[0] in _IS_VALID):
            if key in _HOOKS:
                value = [
                    *config[key],
                    *({"sql": sql, "transaction": True, "index": None} for sql in _listed(value)),
                ]
            elif key == "tags":
                value = [*config[key], *_listed(value)]
            config[key] = config[key] | value if key == "meta" else value
        result = {**entry, **{key: example.entry[key] for key in ("docs", "group", "access", "contract")}}
        result |= {"config": config, "tags": tags, "meta": config["meta"], "unrendered_config": written}
        for part in _PLACE:
            result[part] = self._generated(part, result, example)
        node = node_of(result | {"relation_name": None}, self._project.packages, ())
        is_table = config["materialized"] != "ephemeral"
        return result | {"relation_name": own_relation(self._project, node).render() if is_table else None}

    def _generated(self, part: str, entry: Entry, example: Node) -> Any:
        name, custom = f"generate_{part}_name", entry["config"][part]
        if part == "database" and custom == example.config[part] and not self._has_own_macro(part):
            return example.database  # an adapter's own macro asks its Python for this
        parsing = self._registrar.begin(example)
        known = {key: entry[key] for key in (*NODE_FIELDS, "version", "tags", "meta") if key in entry}
        config = PartlyKnown({k: v for k, v in entry["config"].items() if k in _IS_VALID and k not in _HOOKS})
        parsing.scope["var"] = Var(parsing)  # here a var must be set
        found = parsing.call(name, custom, PartlyKnown(known | {"config": config}))
        if parsing.has_used(_OF_A_MODEL) or not isinstance(found, str):
            raise NeedsDbt(f"{name} does what assay cannot follow")
        return str(found.strip())

    def _check_place(self, entry: Entry) -> None:
        others = [
            n.entry for n in self._draft.project.nodes.values() if n.resource_type in (*REFABLE, "test")
        ]
        for other in (*others, *self._draft.rest("nodes").values()):
            if other["unique_id"] != entry["unique_id"] and _table(other) == _table(entry):
                raise NeedsDbt(f"{entry['name']} and {other['name']} may have the same table")
        if any("semantic_model" in text for text in self._draft.earlier_yaml(entry["name"])):
            raise NeedsDbt(f"a semantic model may hold the table of {entry['name']}")


def _table(entry: Entry) -> str:
    return f"{entry['schema']}.{entry['alias']}".lower()


def _checked(layer: Layer) -> Layer:
    named = {
        key.replace("_", "-") if key in ("pre_hook", "post_hook") else key: v for key, v in layer.items()
    }
    try:
        plain: Layer = json.loads(json.dumps(named))
    except (TypeError, ValueError) as error:
        raise NeedsDbt(f"a config is not plain data: {error}") from error
    if plain != named or len(named) < len(layer):
        raise NeedsDbt("a config is not plain data")
    for key, value in plain.items():
        if _OTHER_PLACES.fullmatch(key) or (key in _IS_VALID and not _IS_VALID[key](value)):
            raise NeedsDbt(f"the config {key} has a value that only dbt can check")
    return plain


def _unusual(layers: list[Layer]) -> list[str]:
    """`enabled: true` is left out where nothing says otherwise."""
    items = [item for layer in layers for item in layer.items() if item[0] not in _IS_VALID]
    if all(value is True for key, value in items if key == "enabled"):
        items = [item for item in items if item[0] != "enabled"]
    return [repr(item) for item in sorted(items, key=lambda item: item[0])]


def _may_be_json(hook: str) -> bool:
    return re.match(r"""\s*(?:\{\s*["}]|["\[\d-]|true|false|null|NaN|Infinity)""", hook) is not None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
