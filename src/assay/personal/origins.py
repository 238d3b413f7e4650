"""Where each node's rows come from: what dbt's graph says, and the ways around it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from assay.core.names import name_key
from assay.personal.lineage import UNREADABLE
from assay.personal.marks import Entry
from assay.personal.recipes import Recipe, Recipes
from assay.project.model import Project
from assay.render.database.relation import EPHEMERAL_PREFIX
from assay.sql.tables import TableName

_SYSTEM_TABLE = re.compile(r"\b(?:information_schema|pg_catalog)\.|^dual$")
_CALL = re.compile(r"\b(?:ref|source)\s*\([^()]*\)")
_MENTION = re.compile(r"""(?:[."'`]|\b(?:from|join|using)\s+)(\w+)""")
_WRITE = re.compile(
    r"\b(?:(?:insert|merge)\s+(?:\w+\s+){0,2}?(?:into|table)|update"
    r"|create\s+(?:\w+\s+){0,3}?(?:table|view)(?:\s+if\s+not\s+exists)?"
    r"|alter\s+table(?=[^;]*\b(?:rename|using)\b))\s+((?:{{.*?}}|[^\s(;])+)"
)


@dataclass(frozen=True)
class Origin:
    recipe: Recipe
    parents: Sequence[str]
    is_lost: bool  # it reads a table of which the project says nothing


class Origins:
    def __init__(self, project: Project, entries: Mapping[str, Entry], ran: Mapping[str, str]) -> None:
        self._project, self._entries = project, entries
        self.recipes = Recipes(project, ran)
        self._known: dict[str, Origin] = {}
        self._places: dict[str, dict[str, TableName]] = {}  # by identifier, then by node
        self._hooks: dict[str, list[tuple[str, str]]] = {}  # by the identifier that each writes to
        for key, entry in entries.items():
            if place := place_of(entry):
                self._places.setdefault(place.identifier, {})[key] = place
            for identifier, hook in _writing_hooks(entry):
                self._hooks.setdefault(identifier, []).append((key, hook))

    def of(self, key: str) -> Origin:
        if key not in self._known:
            self._known[key] = self._work_out(key)
        return self._known[key]

    def stored_at(self, written: Sequence[str]) -> list[str]:
        """The nodes that the name of a table may mean. Either may leave out its first parts."""
        places = self._places.get(written[-1].lower(), {})
        return [key for key, place in places.items() if place.answers_to(written[-len(place.parts) :])]

    def twins(self, key: str) -> list[str]:
        """The node, and all others that are the same table."""
        place = place_of(self._entries[key])
        return self.stored_at(place.parts) if place else [key]

    def lookalikes(self, key: str) -> list[str]:
        """The nodes of which a source may be another target's copy."""
        place = place_of(self._entries[key]) if key.startswith("source.") else None
        built = (each for each in self._namesakes(place.identifier if place else "") if not _is_source(each))
        return [each for each in built if key not in above([each], self._declared)]

    def _work_out(self, key: str) -> Origin:
        entry = self._entries[key]
        recipe, parents = self.recipes.of(key, entry), self._declared(key)
        # dbt does not record what a disabled model reads.
        is_lost = key not in self._project.nodes and key.startswith(("model.", "snapshot."))
        if _is_source(key):
            parents += (twin for twin in self.twins(key) if not _is_source(twin))
        place = place_of(entry)
        for owner, hook in self._hooks.get(place.identifier, ()) if place else ():
            parents.append(owner)
            recipe = replace(recipe, lineage=recipe.lineage + UNREADABLE, unread=f"{recipe.unread}\n{hook}")
        for written in recipe.lineage.tables:
            found = self.stored_at(written) if written else []
            parents += found
            is_lost |= not found and not self._is_accounted_for(key, written)
        for word in _MENTION.findall(_CALL.sub("", recipe.unread.lower())):
            parents += self._namesakes(word)
        return Origin(recipe, [each for each in dict.fromkeys(parents) if each != key], is_lost)

    def _is_accounted_for(self, key: str, written: Sequence[str]) -> bool:
        if not written:
            return False
        if written[-1].startswith(EPHEMERAL_PREFIX) or _SYSTEM_TABLE.search(".".join(written)):
            return True
        # With --defer, ref() gives the table of another target.
        return not above([key], self._declared).keys().isdisjoint(set(self._namesakes(written[-1])) - {key})

    def _declared(self, key: str) -> list[str]:
        listed = (self._entries[key].get("depends_on") or {}).get("nodes") or ()
        return [parent for parent in listed if parent in self._entries]

    def _namesakes(self, identifier: str) -> list[str]:
        return [key for key in self._places.get(identifier, ()) if not key.startswith("test.")]


def above(keys: Iterable[str], parents_of: Callable[[str], Iterable[str]]) -> dict[str, None]:
    """These nodes and their ancestors, with parents first wherever there is no cycle."""
    ordered: dict[str, None] = {}
    seen: set[str] = set()
    waiting = [(key, False) for key in keys]
    while waiting:
        key, is_ready = waiting.pop()
        if is_ready:
            ordered[key] = None
        elif key not in seen:
            seen.add(key)
            waiting += [(key, True), *((parent, False) for parent in parents_of(key))]
    return ordered


def place_of(entry: Entry) -> TableName | None:
    identifier = entry.get("identifier") or entry.get("alias")
    if not identifier or (entry.get("config") or {}).get("materialized") == "ephemeral":
        return None
    database, schema, identifier = (
        name_key(part or "") for part in (entry.get("database"), entry.get("schema"), identifier)
    )
    return TableName(database, schema, identifier)


def _is_source(key: str) -> bool:
    return key.startswith("source.")


def _writing_hooks(entry: Entry) -> Iterator[tuple[str, str]]:
    """The identifier of each table that the node's hooks fill, with the hook."""
    config = entry.get("config") or {}
    for hook in (*(config.get("pre-hook") or ()), *(config.get("post-hook") or ())):
        sql = hook["sql"].lower()
        for target in _WRITE.findall(sql):
            last = ["", *re.findall(r"\w+", target)][-1]
            is_own = last in ("this", "identifier", "name", "table") and "this" in target
            yield str(entry.get("alias")).lower() if is_own else last, sql
