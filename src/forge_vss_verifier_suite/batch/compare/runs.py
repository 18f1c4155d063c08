"""`compare_runs`: two results files, or the groups within one."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...domain.comparison import Both, Comparison
from ...report.text import plural
from ..jobs import BatchError, some
from .figures import Figures, passes
from .pairing import Pair, pair_up
from .reading import Outcome, folded, read_run

NO_VALUE = "(none)"
# One picture of the baseline is paired with one of every other group, so a column of seeds is refused.
MAX_GROUPS = 200

AnyPath = str | os.PathLike[str]


def compare_runs(
    a: AnyPath,
    b: AnyPath | None = None,
    *,
    by: str | None = None,
    baseline: str | None = None,
    allow_different_models: bool = False,
    html: AnyPath | None = None,
    pictures: Sequence[AnyPath] = (),
) -> Comparison:
    """How much better run B is than run A, from the results files of batches or of GenEval.

    `by` breaks that down by a manifest's column. Without `b`, it splits `a` into groups: A is then the
    `baseline` group, by default the first, and B the others. `html` is a page to write, and `pictures` are
    folders in which to look for pictures that have moved. A wrong argument raises `ValueError`.
    `BatchError` means that a file holds no results, that nothing pairs, or that different models judged.
    """
    paths = _checked_paths(a, b, by, baseline, html, pictures)
    runs = [read_run(path) for path in paths]
    everything = [outcome for run in runs for outcome in run.outcomes]
    notes = [note for run in runs for note in run.notes]
    notes += _different_judges(everything, allowed=allow_different_models)
    column = None if by is None else _column(by, everything)
    groups: dict[str, list[Outcome]] = {}
    if b is None:
        groups = _groups(everything, column, baseline)
        (first, ours), *others = groups.items()
        names = Both(a=first, b=others[0][0] if len(others) == 1 else f"the {len(others)} others")
        rivals = [outcomes for _, outcomes in others]
    else:
        ours, rivals, names = runs[0].outcomes, [runs[1].outcomes], _names(*paths)

    paired = [pair for theirs in rivals for pair in pair_up(ours, theirs)]
    pairs = [pair for pair in paired if "ERROR" not in (pair.a.verdict, pair.b.verdict)]
    if not pairs and not groups:
        raise BatchError("nothing_paired", _why_no_pairs(paired, ours, rivals[0]))
    one_prompt = len({outcome.prompt for outcome in everything}) == 1 and bool(everything[0].prompt)
    figures = Figures(not one_prompt, max((pair.score_gap for pair in pairs), default=0))
    tag = _tag_column(everything)
    notes += ["All pictures are of one prompt, so the intervals hold for that prompt alone."] * one_prompt
    judged = {name: [o for o in outcomes if o.verdict != "ERROR"] for name, outcomes in groups.items()}
    comparison: Comparison = {
        "format_version": 1,
        "names": names,
        **figures.slice(pairs),
        "unpaired": {
            "a": len(ours) - len({pair.a for pair in paired}),
            "b": sum(map(len, rivals)) - len(paired),
        },
        "errors": len(paired) - len(pairs),
        "improved": sum(passes(pair.b) > passes(pair.a) for pair in pairs),
        "worsened": sum(passes(pair.b) < passes(pair.a) for pair in pairs),
        "without_holds": figures.slice([p for p in pairs if "HOLD" not in (p.a.verdict, p.b.verdict)]),
        "tags": figures.slices(pairs, lambda pair: _label(pair, tag)) if tag else {},
        "faults": figures.faults(pairs),
        "column": by,
        "by": figures.slices(pairs, lambda pair: _label(pair, column)) if column else {},
        "groups": {name: figures.group(outcomes) for name, outcomes in judged.items() if outcomes},
        "notes": [*notes, *_caveats(pairs)],
    }
    if html is not None:
        from .page import export_comparison

        export_comparison(comparison, pairs, Path(html), [Path(folder) for folder in pictures])
    return comparison


def _checked_paths(
    a: AnyPath, b: AnyPath | None, by: object, baseline: object, html: AnyPath | None, pictures: object
) -> list[Path]:
    for name, path in (("a", a), ("b", b or ""), ("html", html or "")):
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"{name}: expected a path, not {type(path).__name__}")
    for name, text in (("by", by), ("baseline", baseline)):
        if not isinstance(text, str | None):
            raise ValueError(f"{name}: expected text, not {type(text).__name__}")
    if not isinstance(pictures, list | tuple):
        raise ValueError("pictures: expected a list of folders")
    if b is None and by is None:
        raise ValueError("by: name a second file, or a column whose groups are to be compared")
    if b is not None and baseline is not None:
        raise ValueError("baseline: it chooses a group within one file; of two files, the first is A")
    if html is not None:
        from ..exports import may_replace

        if not may_replace(Path(html)):
            raise ValueError(f"html: {html} exists and is not an earlier export; choose another name")
    return [Path(path) for path in (a, b) if path is not None]


def _names(a: Path, b: Path) -> Both[str]:
    """Just enough to tell them apart, since a page is sent to other people."""
    if a.name != b.name:
        return {"a": a.name, "b": b.name}
    return {"a": f"{a.absolute().parent.name}/{a.name}", "b": f"{b.absolute().parent.name}/{b.name}"}


def _different_judges(outcomes: Sequence[Outcome], *, allowed: bool) -> list[str]:
    judged = [outcome for outcome in outcomes if outcome.verdict != "ERROR"]
    kinds = {
        "models, versions or settings": {outcome.judge: outcome for outcome in judged},
        "verifiers": {"+".join(outcome.verifiers): outcome for outcome in judged if outcome.verifiers},
    }
    notes = [
        f"Different {kind} judged these pictures: "
        f"{some(f'{judge} ({o.source.name}, line {o.line})' for judge, o in judges.items())}. "
        "A difference may come from that, and not from the pictures."
        for kind, judges in kinds.items()
        if len(judges) > 1
    ]
    if notes and not allowed:
        raise BatchError("different_models", f"{notes[0]} Verify them alike, or --allow-different-models.")
    return notes


def _column(by: str, outcomes: Sequence[Outcome]) -> str:
    titles = dict.fromkeys(title for outcome in outcomes for title in outcome.columns)
    if folded(by) not in titles:
        raise ValueError(f"by: no row has the column {by!r}. The columns are: {some(titles, 20) or 'none'}")
    return folded(by)


def _tag_column(outcomes: Sequence[Outcome]) -> str | None:
    return next((title for title in ("tag", "tags") if any(title in o.columns for o in outcomes)), None)


def _groups(
    outcomes: Sequence[Outcome], column: str | None, baseline: str | None
) -> dict[str, list[Outcome]]:
    """With the baseline first."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.columns.get(column or "", NO_VALUE)].append(outcome)
    if not 2 <= len(groups) <= MAX_GROUPS:
        raise ValueError(f"by: {column!r} has {plural(len(groups), 'value')}, and needs 2 to {MAX_GROUPS}")
    if baseline is not None and baseline not in groups:
        raise ValueError(f"baseline: {baseline!r} is not one of {some(groups, 20)}")
    return dict(sorted(groups.items(), key=lambda group: group[0] != baseline))


def _label(pair: Pair, column: str) -> str:
    values = dict.fromkeys(outcome.columns[column] for outcome in pair if column in outcome.columns)
    return " to ".join(values) or NO_VALUE


def _why_no_pairs(paired: Sequence[Pair], a: Sequence[Outcome], b: Sequence[Outcome]) -> str:
    if paired:
        return f"In each of the {plural(len(paired), 'pair')}, a picture is an ERROR or a model failed."
    if {outcome.name for outcome in a} & {outcome.name for outcome in b}:
        return "Nothing pairs: the pictures that share a name are of different prompts."
    return f"Nothing pairs: the runs share no prompt and no name ({a[0].name}, against {b[0].name})."


def _caveats(pairs: Sequence[Pair]) -> Iterator[str]:
    if not pairs:
        yield "No other group shares a name or a prompt with the baseline, so there are no pairs."
    if unlike := sum(len({pair.a.claims, pair.b.claims} - {None}) > 1 for pair in pairs):
        yield f"In {plural(unlike, 'pair')}, the two pictures were checked against different claims."
    if unscored := sum(None in (pair.a.score, pair.b.score) for pair in pairs):
        yield f"The score leaves out {plural(unscored, 'pair')} whose rows have none."
