"""What models are called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from assay.core.english import is_participle, is_plural, snake_case, stem, words
from assay.edit.changes import Change
from assay.lint.context import Lint
from assay.lint.facts.origins import has_one_source, only_origin, stands_for, tables_behind
from assay.lint.layers import PREFIXES, Layer, layer_by_prefix
from assay.lint.presets import DBT_LABS
from assay.lint.rule import Finding, Fix, by_preset, rule
from assay.project.model import REFABLE, Node

_SPELT_OUT = re.compile(r"^(staging|stage|stg|intermediate|int|base)[\W_]+", re.IGNORECASE)


@rule("E", "E", "E", fix="unsafe", unless=["model-in-wrong-folder", "singular-test-misplaced"])
def model_prefix(
    lint: Lint,
    *,
    staging: Sequence[str] = ("stg_",),
    base: Sequence[str] = ("base_", "stg_"),
    intermediate: Sequence[str] = ("int_",),
    marts: Sequence[str] = by_preset(ona=(), layered=("dim_", "dwd_", "dws_"), dbt_labs=()),
) -> Iterator[Finding]:
    """A model's name lacks its layer's prefix.

    The prefix shows the layer in the warehouse and in every `ref()`, where the folder cannot be seen. Each
    option lists a layer's prefixes, which match in any case; an empty list asks for none.
    """
    by_layer: Mapping[Layer | None, Sequence[str]] = {
        Layer.STAGING: staging,
        Layer.BASE: base,
        Layer.INTERMEDIATE: intermediate,
        Layer.MART: marts,
    }
    for node in lint.latest_models:
        layer = lint.layer(node)
        prefixes = [prefix.lower() for prefix in by_layer.get(layer, ())]
        if not layer or not prefixes or node.name.lower().startswith(tuple(prefixes)):
            continue
        shown = [prefix.upper() for prefix in prefixes] if node.name.isupper() else prefixes
        problem = f"'{node.name}' is in the {layer.value} layer, but lacks its prefix."
        # Only a person can tell a dimension from a fact, or which of a prefix and a folder is meant.
        if (layer is Layer.MART and len(shown) > 1) or layer_by_prefix(node) not in (None, layer):
            yield Finding(lint.places.of_file(node), f"{problem} Start it with {' or '.join(shown)}.", node)
        else:
            yield _rename(lint, node, problem, shown[0] + _SPELT_OUT.sub("", node.name))


@rule("E", "W", "E", fix="unsafe")
def model_name_case(
    lint: Lint, *, upper: bool = by_preset(ona=False, layered=True, dbt_labs=False)
) -> Iterator[Finding]:
    """A model's name or alias is in the wrong case, or has a separator other than an underscore.

    `ref()` is case-sensitive, and a name in mixed case or with a hyphen needs quotes in every query. Where
    names are in upper case, the prefix may be in either.
    """
    style = f"{'upper' if upper else 'lower'} case with underscores"

    def corrected(name: str) -> str:
        rest = _without_prefix(name) if upper else name
        if re.fullmatch(r"\w*", rest) and rest == (rest.upper() if upper else rest.lower()):
            return name
        return snake_case(name).upper() if upper else snake_case(name)

    for node in lint.latest_models:
        alias = node.config.get("alias")
        if corrected(node.name) != node.name:
            yield _rename(lint, node, f"'{node.name}' is not in {style}.", corrected(node.name))
        elif alias and corrected(alias) not in (alias, node.name):  # a rename keeps the old spelling
            message = f"The alias '{alias}' is not in {style}. Write '{corrected(alias)}'."
            yield Finding(lint.places.setting(node, "alias").position, message, node)


@rule("W", "W", "W", unless=["singular-test-misplaced"])
def model_name_not_plural(lint: Lint, *, plurals: Sequence[str] = ()) -> Iterator[Finding]:
    """No word in a model's name is plural.

    A model holds many rows, so name it `orders`, not `order`. Irregular plurals and mass nouns such as
    `people` and `inventory` pass, as do utilities, metrics and a staging model that is named after its source
    table. List other words, such as those of another language, in `plurals`.
    """
    known = {word.lower() for word in plurals}
    for node in lint.latest_models:
        layer, own = lint.layer(node), words(_without_prefix(node.name))
        if layer in (None, Layer.UTILITY, Layer.METRIC) or not own or not node.name.isascii():
            continue
        if any(is_plural(word) or word in known for word in own):
            continue
        is_staging = layer in (Layer.STAGING, Layer.BASE)
        if not (is_staging and any(_borrows_name(node, table) for table in tables_behind(lint, node))):
            message = f"'{node.name}' has no plural noun. Name it after what its rows are, as in 'orders'."
            yield Finding(lint.places.of_file(node), message, node)


@rule("-", "W", "W", fix="unsafe", unless=["model-prefix", "model-in-wrong-folder"])
def staging_name_mismatch(
    lint: Lint, *, after_table: bool = by_preset(ona=True, layered=True, dbt_labs=False)
) -> Iterator[Finding]:
    """A staging model's name does not say where its rows come from.

    Write `stg_<source>__<entities>`; a project with one source may leave the source out. If one source holds
    the tables of several systems, name the system. With `after_table`, the name must hold the source table's
    instead, less any `raw_`.
    """
    for node in lint.latest_models:
        if lint.layer(node) is not Layer.STAGING or not (source := only_origin(lint, node)):
            continue
        tables, rest = tables_behind(lint, node), _without_prefix(node.name)
        if after_table:
            if len(tables) == 1 and not _names_table(node, tables[0]):
                name = lint.preset.staging_model_name(source, _without_raw(tables[0].name))
                yield _rename(lint, node, f"'{node.name}' is not named after '{tables[0].name}'.", name)
        elif not lint.shared(has_one_source) and not _names_source(rest, source):
            entity = re.sub(rf"^{re.escape(snake_case(source))}_+", "", snake_case(rest).split("__", 1)[-1])
            name = DBT_LABS.staging_model_name(source, entity)
            yield _rename(lint, node, f"'{node.name}' does not name its source before a '__'.", name)


@rule("-", "W", "o", unless=["model-prefix", "model-in-wrong-folder"])
def intermediate_name_missing_verb(
    lint: Lint,
    *,
    after_double_underscore: bool = by_preset(ona=False, layered=True, dbt_labs=False),
    verbs: Sequence[str] = (),
) -> Iterator[Finding]:
    """An intermediate model's name has no verb in the past tense.

    The verb says what the step does to its rows, as in `int_payments_pivoted_to_orders` or
    `INT_CUSTOMERS__UNIONED`. List words that should also count in `verbs`.
    """
    known = {verb.lower() for verb in verbs}
    for node in lint.latest_models:
        action = node.name.partition("__")[2] if after_double_underscore else _without_prefix(node.name)
        has_verb = any(is_participle(word) or word in known for word in words(action))
        if lint.layer(node) is Layer.INTERMEDIATE and not has_verb:
            ending = "__joined" if after_double_underscore else "_joined"
            ending = ending.upper() if node.name.isupper() else ending
            message = f"'{node.name}' does not say what it does. End it with a verb, such as '{ending}'."
            yield Finding(lint.places.of_file(node), message, node)


def _rename(lint: Lint, node: Node, problem: str, name: str) -> Finding:
    position = lint.places.of_file(node)
    if name in lint.shared(_taken_names):
        return Finding(position, f"{problem} Rename it like '{name}', which is taken.", node)

    def changes() -> list[Change]:
        from assay.edit.rename import rename_model

        return rename_model(lint.project, node, name)

    return Finding(position, f"{problem} Rename it to '{name}'.", node, Fix(changes, is_safe=False))


def _taken_names(lint: Lint) -> set[str]:
    nodes = (*lint.project.nodes.values(), *lint.project.disabled)
    return {node.name for node in nodes if node.resource_type in REFABLE}


def _without_prefix(name: str) -> str:
    prefixes = (prefix for listed in PREFIXES.values() for prefix in listed)
    return next((name[len(prefix) :] for prefix in prefixes if name.lower().startswith(prefix)), name)


def _without_raw(table: str) -> str:
    return re.sub(r"^(_airbyte_)?raw_(?=.)", "", table, flags=re.IGNORECASE)


def _names_table(node: Node, table: Node) -> bool:
    own = stem(_without_prefix(node.name))
    return any(stem(_without_raw(name)) in own for name in (table.name, table.identifier))


def _borrows_name(node: Node, table: Node) -> bool:
    entity = _without_prefix(node.name).split("__", 1)[-1]
    return _names_table(node, table) or f"_{snake_case(table.name)}".endswith(f"_{snake_case(entity)}")


def _names_source(name: str, source: str) -> bool:
    return any(stands_for(name[: found.start()], source) for found in re.finditer("__", name))
