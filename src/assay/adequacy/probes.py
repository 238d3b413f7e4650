"""Runs probes on a test's tables. They are queries of their own, so they cannot change its verdict."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from assay.adequacy.branches import Probe
from assay.adequacy.outline import Query
from assay.adequacy.pieces import Run, holds, words_of
from assay.adequacy.sites import Site, choosing, sites_of
from assay.engine.base import Engine, LimitExceeded, QueryProblem, Table

_STAGES = ("FROM", "WHERE", "GROUP BY", "HAVING", "QUALIFY")
_MOST_SELECTORS = 200  # in one select, well below any warehouse's number of columns


@dataclass(frozen=True, slots=True)
class _Form:
    """One way to run a probe: its selector, and the SQL before and after that in a select list."""

    before: str
    selector: str
    behind: str


class Prober:
    """It remembers which form of each probe runs, so that the rest of a model's tests need one query each."""

    def __init__(self, whole: Query, probes: Sequence[Probe]) -> None:
        self._with = _with_clause(whole, len(whole.ctes))
        self._probes = probes
        self._chosen: dict[int, _Form | None] = {}

    def run(
        self, engine: Engine, tables: Sequence[Table], known: Container[int]
    ) -> tuple[set[int], set[int]]:
        """The numbers of the branches that rows reach, and of those that could not be measured."""
        wanted = {at: p for at, p in enumerate(self._probes) if any(n not in known for n in p.numbers)}
        for at in wanted.keys() - self._chosen.keys():
            self._chosen[at] = next(_forms(wanted[at]))
        reached: set[int] = set()
        alone = [at for at in wanted if self._chosen[at] is None]
        groups = [[at for at in wanted if self._chosen[at]]]
        while groups:
            group = groups.pop()
            found = self._ask(engine, tables, filter(None, (self._chosen[at] for at in group)))
            if found is not None:
                reached |= found
            elif len(group) > 1:
                groups += [group[: len(group) // 2], group[len(group) // 2 :]]
            else:
                alone += group
        unmeasured: set[int] = set()
        for at in alone:
            self._chosen[at] = None
            for form in _forms(wanted[at]):
                if (found := self._ask(engine, tables, [form])) is not None:
                    reached, self._chosen[at] = reached | found, form
                    break
            else:
                unmeasured.update(wanted[at].numbers)
        return reached - {0}, unmeasured

    def _ask(self, engine: Engine, tables: Sequence[Table], forms: Iterable[_Form]) -> set[int] | None:
        shared: dict[tuple[str, str], list[str]] = {}
        for form in forms:
            shared.setdefault((form.before, form.behind), []).append(form.selector)
        width = min(max(map(len, shared.values()), default=0), _MOST_SELECTORS)
        arms = [
            _select(before, selectors[start : start + width], behind, width)
            for (before, behind), selectors in shared.items()
            for start in range(0, len(selectors), width)
        ]
        try:
            rows = engine.run(self._with + "\nunion all\n".join(arms), tables).rows if arms else []
        except LimitExceeded:
            raise
        except QueryProblem:
            return None
        return {int(number) for row in rows for number in row if number is not None}


def _select(before: str, selectors: Sequence[str], behind: str, width: int) -> str:
    names = [f"assay_{at}" for at in range(len(selectors))]
    listed = ", ".join(f"{sql} as {name}" for sql, name in zip(selectors, names, strict=True))
    padded = ", ".join([*names, *["0"] * (width - len(names))])
    return f"select {padded} from ({before}{listed} {behind}) as assay_probe"


def _forms(probe: Probe) -> Iterator[_Form]:
    """The likeliest first. Only the engine can tell an alias from a column, or an outer one from an inner."""
    query = probe.select if isinstance(probe.select, Query) else probe.select.query
    own = list(_in_select(probe))
    yield from (_under_ctes(form, query, None) for form in own)
    if query.outer is None:
        return
    select, bracket = query.outer
    site = next(site for site in sites_of(select) if site.piece is bracket)
    for form in own:
        inner = _under_ctes(form, query, select.query)
        rows = f"select 1 from ({inner.before}{inner.selector} as assay_hit {inner.behind}) as assay_inner"
        yield from _forms_outside(probe, site, rows)


def _forms_outside(probe: Probe, site: Site, rows: str) -> Iterator[_Form]:
    """Several numbers cannot share one selector there, so they take a column each."""
    hits = [f"case when exists ({rows} where assay_hit = {n}) then {n} else 0 end" for n in probe.numbers]
    each = [list(_forms(Probe(site.select, hit, probe.numbers[:1], site.clause, site))) for hit in hits]
    for forms in zip(*each, strict=True):
        arms = (
            f"select assay_hit from ({f.before}{f.selector} as assay_hit {f.behind}) as assay_one"
            for f in forms
        )
        yield _Form("select ", "assay_hit", f"from ({' union all '.join(arms)}) as assay_all")


def _in_select(probe: Probe) -> Iterator[_Form]:
    select = probe.select
    if probe.source is not None or isinstance(select, Query):
        yield _Form("select ", probe.selector, f"from {probe.source}" if probe.source else "")
        return
    selector, is_per_row = _guarded(probe)
    text, clauses = select.query.text, dict(select.clauses)
    if probe.clause == "FROM" and probe.site:
        clauses["FROM"] = _from_up_to(probe.site)
    stage = _STAGES.index(probe.clause) if probe.clause in _STAGES else _STAGES.index("QUALIFY")
    stages = [max(stage, 1)]
    if stage > 2 and "GROUP BY" in clauses and probe.site:
        has_totals = {"ROLLUP", "CUBE", "GROUPING SETS"}.intersection(words_of(clauses["GROUP BY"]))
        is_plain = not has_totals and not _summarises(probe.site)
        stages = [2, stage] if is_plain else [stage, 2]
    for count in [2] if is_per_row and stage > 2 else stages:
        kept = [clause for clause in (*_STAGES[:count], "WINDOW") if clause in clauses]
        behind = " ".join(f"{clause.lower()} {text(clauses[clause])}" for clause in kept)
        listed = "".join(f"{text(item)}, " for item in select.items)
        for items in [listed] if "GROUP BY" in kept else ["", listed]:  # they may define the names in use
            yield _Form(f"select {items}", selector, behind)
        if probe.clause in _STAGES[3:] and probe.clause in clauses and count == stage:
            # Some warehouses show the select list's names to these clauses alone.
            rows = f"select {listed[:-2]} {behind} {probe.clause} ({selector}) ="
            arms = (f"select {n} as assay_hit from ({rows} {n}) as assay_one" for n in probe.numbers)
            yield _Form("select ", "assay_hit", f"from ({' union all '.join(arms)}) as assay_all")


def _guarded(probe: Probe) -> tuple[str, bool]:
    """The selector inside the choices around it, and whether it is worked out for each row of a group."""
    selector = probe.selector
    for outer in probe.site.ancestors() if probe.site else ():
        assert probe.site
        if outer.is_aggregate or outer.is_windowed or outer.function == "OVER":
            condition = outer.near(2).inner[1:] if outer.near(1).word == "FILTER" else ()
            selector = (
                f"case when {outer.text(condition)} then {selector} else 0 end" if condition else selector
            )
            return selector, any(each.is_aggregate for each in (outer, *outer.ancestors()))
        if choice := choosing(outer):
            selector = choice.around(probe.site.piece, selector)
    return selector, False


def _summarises(site: Site) -> bool:
    """Whether it, or a choice around it, holds an aggregate or a window."""
    outermost = [site, *(each for each in site.ancestors() if choosing(each))][-1].piece
    inside = (each for each in sites_of(site.select) if holds([outermost], each.piece))
    return any(each.is_aggregate or each.word == "OVER" for each in inside)


def _from_up_to(site: Site) -> Run:
    """A join's condition sees its own table, and a lateral item only those before it."""
    sources = site.select.sources
    at = next(at for at, source in enumerate(sources) if holds(source.run, site.piece))
    last = sources[at if holds(sources[at].on, site.piece) else max(at - 1, 0)].run[-1]
    return [piece for piece in site.select.clauses["FROM"] if piece.start <= last.start]


def _under_ctes(form: _Form, query: Query, stop: Query | None) -> _Form:
    """With the CTEs that the query sees, short of the outermost, which stand once before all probes."""
    place = query.run[-1]
    around: Query | None = query
    while around is not None and around is not stop and around.parent is not None:
        own = next(
            (at for at, cte in enumerate(around.ctes) if around is not query and holds(cte.run, place)), None
        )
        if clause := _with_clause(around, len(around.ctes) if own is None else own + around.is_recursive):
            inner = f"{clause}{form.before}{form.selector} as assay_hit {form.behind}"
            form = _Form("select ", "assay_hit", f"from ({inner}) as assay_scope")
        around = around.parent
    return form


def _with_clause(query: Query, count: int) -> str:
    listed = ",\n".join(query.text(cte.run) for cte in query.ctes[:count])
    return f"with {'recursive ' * query.is_recursive}{listed}\n" if listed else ""
