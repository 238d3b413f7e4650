"""The optional assay.yml."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from assay.core.errors import AssayError, Position
from assay.core.suggest import did_you_mean
from assay.core.zones import zone_name, zone_names
from assay.files.cells import NUMBER
from assay.files.yaml_tree import Item, Scalar, parse_yaml
from assay.workspace.base import Workspace

SETTINGS_FILE = "assay.yml"
_LIMITS = ("seconds", "memory_mb", "rows")
_HIGHEST_LIMIT = 10**9


@dataclass(frozen=True)
class Settings:
    adapter: str | None = None  # for a project that is used without a profile
    catalog: str | None = None
    limits: Mapping[str, Any] = field(default_factory=dict)
    functions: tuple[
        tuple[str, str, Position], ...
    ] = ()  # signatures and expressions, which the engine reads
    collation: str | None = None
    ansi_mode: bool | None = None
    time_zone: str | None = None
    lint: Item | None = None  # read by the layer that knows the rules
    personal_tags: tuple[str, ...] = ()  # these mark personal data too
    accepted_mutants: Mapping[str, tuple[str, Position]] = field(default_factory=dict)  # reasons, by id
    accepted_branches: Mapping[str, tuple[str, Position]] = field(default_factory=dict)


def read_settings(workspace: Workspace) -> Settings:
    if not workspace.is_file(SETTINGS_FILE):
        if workspace.is_file("assay.yaml"):
            raise AssayError(
                f"assay would not read these settings. Rename the file to {SETTINGS_FILE}.",
                Position("assay.yaml"),
            )
        return Settings()
    document = parse_yaml(workspace.read_text(SETTINGS_FILE), SETTINGS_FILE)
    given = document.as_mapping(
        SETTINGS_FILE,
        (
            "adapter",
            "ansi_mode",
            "catalog",
            "collation",
            "coverage",
            "functions",
            "limits",
            "lint",
            "mutate",
            "report",
            "time_zone",
        ),
    )
    adapter, catalog, limits = given.get("adapter"), given.get("catalog"), given.get("limits")
    if catalog and not workspace.is_file(catalog.as_text("'catalog'")):
        raise catalog.error(f"There is no file {catalog.value()}. `dbt docs generate` writes a catalog.")
    listed = limits.as_mapping("'limits'", _LIMITS).entries if limits else {}
    return Settings(
        adapter=adapter.as_text("'adapter'").strip().lower() if adapter else None,
        catalog=catalog.as_text("'catalog'") if catalog else None,
        limits={name: _limit(name, item) for name, item in listed.items()},
        functions=_functions(given.get("functions")),
        ansi_mode=_ansi_mode(given.get("ansi_mode")),
        collation=_collation(given.get("collation")),
        time_zone=_time_zone(given.get("time_zone")),
        lint=given.get("lint"),
        personal_tags=_personal_tags(given.get("report")),
        accepted_mutants=_accepted(given.get("mutate"), "mutate", "catch"),
        accepted_branches=_accepted(given.get("coverage"), "coverage", "reach"),
    )


def _accepted(section: Item | None, key: str, verb: str) -> dict[str, tuple[str, Position]]:
    listed = section.as_mapping(f"'{key}'", ("accepted",)).get("accepted") if section else None
    accepted = {}
    for name, item in listed.as_mapping("'accepted'").entries.items() if listed else ():
        if item.is_null or not (reason := item.as_text("The reason").strip()):
            raise item.error(f"Say why no test should {verb} it: `{name}: your reason`.")
        accepted[name.strip()] = (reason, item.position)
    return accepted


def _personal_tags(report: Item | None) -> tuple[str, ...]:
    listed = report.as_mapping("'report'", ("personal_tags",)).get("personal_tags") if report else None
    return tuple(tag.as_text("A tag").strip() for tag in listed.as_list("'personal_tags'")) if listed else ()


def _functions(item: Item | None) -> tuple[tuple[str, str, Position], ...]:
    if item is None:
        return ()
    listed = item.as_mapping("'functions'")
    return tuple(
        (signature, body.as_text(f"The SQL expression of {signature}"), listed.keys[signature].position)
        for signature, body in listed.entries.items()
    )


def _ansi_mode(item: Item | None) -> bool | None:
    if item is None:
        return None
    written = "" if item.is_null else item.as_text("'ansi_mode'").lower()
    if written not in ("true", "false"):
        raise item.error("'ansi_mode' must be true or false.")
    return written == "true"


def _collation(item: Item | None) -> str | None:
    if item and item.as_text("'collation'") != "C":
        raise item.error("'collation' can only be C. Leave it out if the database sorts text in another way.")
    return "C" if item else None


def _time_zone(item: Item | None) -> str | None:
    if item is None:
        return None
    written = "" if item.is_null else item.as_text("'time_zone'")
    if not (name := zone_name(written)):
        hint = did_you_mean(written, zone_names().values())
        raise item.error(f"'time_zone' must be the name of a zone, such as UTC or America/New_York.{hint}")
    return name


def _limit(name: str, item: Item) -> float:
    # YAML takes 1e6 and a quoted number for text, 010 for 8 and 1:30 for 90.
    text = item.text.strip() if isinstance(item, Scalar) else ""
    value = float(text.replace("_", "")) if NUMBER.fullmatch(text) and text[-1].isdigit() else 0
    is_whole = name != "seconds"
    if not 0 < value <= _HIGHEST_LIMIT or (is_whole and value % 1):
        kind = "a whole number" if is_whole else "a number"
        raise item.error(f"'{name}' must be {kind} above 0, up to {_HIGHEST_LIMIT}, with no unit or comma.")
    return int(value) if is_whole else value
