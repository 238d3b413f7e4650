"""Renders a template as dbt does while it parses, to learn what it registers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from assay.core.errors import Position
from assay.project.model import Node, Project
from assay.render.context import Rendering, Shared
from assay.render.database.adapter import Adapter
from assay.render.interface import Overrides
from assay.render.lazy import LazyDict
from assay.render.macros import Macros
from assay.render.members import MEMBERS
from assay.render.names import own_relation
from assay.render.no_warehouse import NoWarehouse
from assay.render.sandbox import Run, compile_plain, start
from assay.render.unusable import Unanswered
from assay.render.variables import Config, Var
from assay.reparse.store import NeedsDbt

NODE_FIELDS = ("name", "unique_id", "resource_type", "package_name", "path", "original_file_path", "fqn")
_UNKNOWN = ("function", "pre_hooks", "post_hooks", "dbt_metadata_envs", "invocation_args_dict")

_compiled = lru_cache(maxsize=256)(compile_plain)


@dataclass
class Registered:
    """Each list is in the order of the calls, and has the form that it has in a manifest."""

    refs: list[dict[str, Any]] = field(default_factory=list)
    sources: list[list[str]] = field(default_factory=list)
    configs: list[dict[str, Any]] = field(default_factory=list)  # the arguments of each config()
    macros: list[str] = field(default_factory=list)  # those that the template itself calls


class Registrar:
    def __init__(self, project: Project) -> None:
        as_parsed = replace(project, env={**project.env, **project.stand_ins}, stand_ins={})
        self.shared = Shared(as_parsed, "parse", _MEMBERS)

    def begin(self, node: Node) -> Parsing:
        """`node` gives the package, and `this`."""
        return Parsing(self.shared, node)

    def macros(self) -> Macros:
        """As the root project sees them."""
        return Macros(self.shared.macros, [self.shared.project.name], LazyDict((), str), Run())


class Parsing(Rendering):
    """One node's context. What is rendered in it adds to `registered`. `scope` takes further names."""

    def __init__(self, shared: Shared, node: Node) -> None:
        super().__init__(shared, node, NoWarehouse(), Overrides(), None, Position(node.path))
        self.registered = Registered(macros=self.macros.called)

    def render(self, text: str) -> str:
        try:
            return start(_compiled(text), self.scope)[1]
        except Exception as error:  # a template can raise whatever Python can
            raise NeedsDbt(f"{self.node.path} does not render: {error}") from error

    def call(self, macro: str, *arguments: Any) -> Any:
        try:
            return self.scope[macro](*arguments)
        except Exception as error:
            raise NeedsDbt(f"{macro} fails: {error}") from error

    def ref(self, *names: Any, **options: Any) -> Any:
        version = options.get("version") or options.get("v")
        if (
            len(names) not in (1, 2)
            or not _are_texts(names)
            or not isinstance(version, str | int | float | None)
        ):
            raise NeedsDbt("ref() has odd arguments")
        package = names[0] if len(names) == 2 else None
        self.registered.refs.append({"name": names[-1], "package": package, "version": version})
        return own_relation(self.project, self.node)

    def source(self, *names: Any) -> Any:
        if len(names) != 2 or not _are_texts(names):
            raise NeedsDbt("source() has odd arguments")
        self.registered.sources.append(list(names))
        return own_relation(self.project, self.node)


def _are_texts(names: tuple[Any, ...]) -> bool:
    return all(isinstance(name, str) for name in names)


class PartlyKnown(Unanswered):
    """One of dbt's objects. Reading anything but the given fields fails."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__("this part of a node")
        self._fields = {
            key: deepcopy(value) if isinstance(value, list | dict) else value for key, value in fields.items()
        }

    def __getattr__(self, name: str) -> Any:
        if name == "get":
            return lambda key, default=None: self._fields[key] if key in self._fields else self._fail()
        return self._fields[name] if name in self._fields else super().__getattr__(name)


class _Config(Config):
    def __init__(self, parsing: Parsing) -> None:
        super().__init__({})
        self._calls = parsing.registered.configs

    def __call__(self, /, *args: Any, **kwargs: Any) -> str:
        if len(args) + bool(kwargs) != 1 or not isinstance(given := args[0] if args else kwargs, dict):
            raise NeedsDbt("config() has odd arguments")
        self._calls.append(dict(given))
        return ""

    def set(self, name: str, value: Any) -> str:
        return self({name: value})

    def get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        return ""

    meta_get = get


class _Var(Var):
    def __call__(self, var_name: str, default: Any = None) -> Any:
        return super().__call__(var_name, default)


class _Adapter(Adapter):
    """dbt asks no warehouse while it parses."""

    def get_relation(self, database: Any, schema: Any, identifier: Any) -> None:
        return None

    def get_columns_in_relation(self, relation: Any) -> list[Any]:
        return []


_MEMBERS: Mapping[str, Callable[[Any], Any]] = {
    **MEMBERS,
    **dict.fromkeys(_UNKNOWN, lambda parsing: Unanswered("this part of dbt's context")),
    "adapter": _Adapter,
    "config": _Config,
    "execute": lambda parsing: False,
    "graph": lambda parsing: {},
    "model": lambda parsing: PartlyKnown(
        {key: parsing.node.entry[key] for key in NODE_FIELDS if key in parsing.node.entry}
    ),
    "var": _Var,
}
