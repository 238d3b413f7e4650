"""Generates unit tests in memory for a project that you name, and measures their coverage and mutants."""

import random
import statistics
import sys
import textwrap
import time
from collections import Counter

from named_project import named_project, project_parser
from timing import at_least, at_most

from assay.adequacy.coverage import chosen_models, measure, totals
from assay.adequacy.examples.findings import Known
from assay.adequacy.examples.model import SECONDS
from assay.adequacy.mutation import MutantStatus, Mutation, score
from assay.generate.recorded.models import record_model
from assay.synthesis.limit import search_context
from assay.unit.result import Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests

FOLDER = "assay_tests/generated"


def quietly(items, *_):
    return items


def arguments():
    parser = project_parser(__doc__)
    parser.add_argument("--select", "-s", nargs="+", default=[])
    parser.add_argument("--exclude", nargs="+", default=[])
    parser.add_argument("--sample", type=int, metavar="COUNT", help="only so many models, chosen at random")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time-limit", type=float, default=SECONDS, help="seconds for each model")
    parser.add_argument("--missed", action="store_true", help="list what was missed, by kind")
    parser.add_argument("--show", action="store_true", help="print the tests")
    parser.add_argument(
        "--claims", action="store_true", help="trust the search's own counts: quick, for tuning"
    )
    return parser.parse_args()


def generate(project, models, options):
    """As if the project had no tests. Gives each model's outcome and its seconds of CPU."""
    context = search_context(project)

    def work(model):
        _ = context.schemas
        start = time.process_time()
        yield record_model(model, context, Known(), options.time_limit, False), time.process_time() - start

    sums = Counter()
    for model, (outcome, seconds) in zip(models, context.spread(work, models, in_workers=True), strict=True):
        claimed = (
            f"{outcome.branches - len(outcome.unreached)}/{outcome.branches} branches, "
            f"{outcome.mutants - len(outcome.missed)}/{outcome.mutants} mutants"
        )
        cut = ", cut short" * outcome.is_cut_short
        if outcome.tests:
            sums.update(branches=outcome.branches, mutants=outcome.mutants)
            sums.update(
                covered=outcome.branches - len(outcome.unreached),
                caught=outcome.mutants - len(outcome.missed),
            )
        so_far = f"{sums['covered']}/{sums['branches']}, {sums['caught']}/{sums['mutants']}"
        print(
            f"{seconds:6.1f} s  {model.label}: {len(outcome.tests)} tests, {claimed}{cut}  (so far {so_far})",
            flush=True,
        )
        for problem in (*outcome.problems, *outcome.raised):
            print(f"            {problem.position}: {problem.message.splitlines()[0][:200]}", flush=True)
        yield model, outcome, seconds


def as_file(model, tests):
    heads = (f"- name: generated_{model.name}_{n}\n  model: {model.name}\n" for n in range(len(tests)))
    return "unit_tests:\n" + "".join(
        f"{head}  # {(test.names or [''])[0]}\n{textwrap.indent(test.body, '  ')}"
        for head, test in zip(heads, tests, strict=True)
    )


def measured(project, models):
    """The gaps and the totals, by the machinery of `assay test --coverage` and `assay mutate`."""
    tests = [test for test in list_tests(project) if test.position.path.startswith(FOLDER)]
    results, coverage = measure(Runner(project), tests, models, quietly)
    if broken := [result for result in results if result.status is not Status.PASS]:
        sys.exit("\n".join(f"{each.test.name} does not pass: {each.message}" for each in broken))
    mutation = Mutation(project, models, quietly, tests)
    mutation.run_unmutated()
    outcomes = mutation.run()
    unreached = [(each.model, b) for each in coverage for b in each.branches if not b.is_covered]
    survivors = (MutantStatus.MISSED, MutantStatus.UNCOVERED)
    missed = [each.mutant for each in outcomes if each.status in survivors]
    return unreached, totals(coverage)[1], missed, score(outcomes)[1]


def list_gaps(project, unreached, missed):
    gaps = [(branch.kind, f"{model.path}:{branch.line} {branch.missing}") for model, branch in unreached]
    for mutant in missed:
        place = f"{project.nodes[mutant.model].path}:{mutant.line}"
        gaps.append(
            (mutant.operator, f"{place} {mutant.before.strip()[:120]}  =>  {mutant.after.strip()[:120]}")
        )
    for kind, count in Counter(kind for kind, _ in gaps).most_common():
        print(f"\n{kind} ({count})", *(f"  {text}" for each, text in gaps if each == kind), sep="\n")


def main() -> int:
    options = arguments()
    project = named_project(options)
    models = [
        model
        for model in chosen_models(project, [], options.select, options.exclude)
        if model.resource_type == "model"
    ]
    models.sort(key=lambda model: model.path)
    if options.sample:
        models = random.Random(options.seed).sample(models, min(options.sample, len(models)))
    done = list(generate(project, models, options))
    ran = [(model, outcome, seconds) for model, outcome, seconds in done if outcome.tests]
    texts = {f"{FOLDER}/{model.name}.yml": as_file(model, outcome.tests) for model, outcome, _ in ran}
    if options.show:
        print(*texts.values(), sep="\n")
    if not ran:
        sys.exit("No model has a test.")
    if options.claims:
        unreached = [(model, branch) for model, outcome, _ in ran for branch in outcome.unreached]
        missed = [mutant for _, outcome, _ in ran for mutant in outcome.missed]
        branches, mutants = (sum(getattr(each[1], name) for each in ran) for name in ("branches", "mutants"))
    else:
        unreached, branches, missed, mutants = measured(project.with_texts(texts), [each[0] for each in ran])
    if options.missed:
        list_gaps(project, unreached, missed)
    counts = [len(outcome.tests) for _, outcome, _ in ran]
    print(f"\n  {len(ran)} models have tests, and {len(done) - len(ran)} could not run or got none")
    print(
        f"  {sum(counts)} tests: a median of {statistics.median(counts):g} a model, and at most {max(counts)}"
    )
    cut = sum(outcome.is_cut_short for _, outcome, _ in ran)
    print(f"  {branches} branches, {mutants} mutants, {cut} models cut short")
    verdicts = [
        at_least("% of branches covered", 100 - 100 * len(unreached) / max(branches, 1), 90),
        at_least("% of mutants caught", 100 - 100 * len(missed) / max(mutants, 1), 85),
        at_most("CPU seconds for the median model", statistics.median(each[2] for each in ran), 3),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
