"""What the models learnt, in sentences and tables. Every figure is a row of `findings`."""

from collections.abc import Iterator

from routelake.report.conclusions import Conclusion, Tone
from routelake.report.findings import Finding, Findings, counted, listed
from routelake.report.outline import Outline
from routelake.report.tables import Cell, TextTable, cell

EDGES = "edges"
MODEL = "xgboost"
MODELS = {
    MODEL: "XGBoost",
    "linear-svm": "Linear SVM",
    "majority": "Majority guess",
    "distance-rank": "Nearest first",
}

_MOST_SETS_IN_FULL = 3
_MOST_TRAITS = 3


def learning_conclusions(findings: Findings, outline: Outline) -> list[Conclusion]:
    """Whether good solutions, and their edges, can be recognised on instances held out."""
    if not findings.rows:
        return []
    names = outline.training_sets
    if len(names) <= _MOST_SETS_IN_FULL:
        quality = [_quality(findings, outline, name) for name in names]
    else:
        quality = [_quality_in_brief(findings, names)]
    return [*quality, *_edges(findings)]


def _outcome(difference: Finding | None) -> Tone:
    """For a difference in which more is better."""
    if difference is None or difference.low is None or difference.high is None:
        return "unclear"
    return "gain" if difference.low > 0 else "loss" if difference.high < 0 else "unclear"


def _quality(findings: Findings, outline: Outline, name: str) -> Conclusion:
    where = f" in {name}" if len(outline.training_sets) > 1 else ""
    accuracy = findings.get("accuracy", MODEL, scope=name)
    guess = findings.get("accuracy", "majority", scope=name)
    if accuracy is None or guess is None:
        headline = f"There is too little data{where} to learn what makes a solution good."
        return Conclusion("caution", headline, [_data(findings, name)])

    tone = _outcome(findings.get("accuracy_difference", MODEL, "majority", name))
    headline = f"A model does not clearly tell good from worse solutions{where}."
    if tone == "gain":
        headline = f"A model tells good from worse solutions{where} {accuracy.figure} of the time."
    support = [
        f"On instances that it had not seen, XGBoost was right on {accuracy.with_interval} of "
        f"solutions, against {guess.figure} for always guessing the commoner kind. "
        + _data(findings, name)
    ]
    if tone == "gain" and (traits := list(_traits(findings, outline, name))[:_MOST_TRAITS]):
        support.append(
            f"Of the metrics that it relies on most, worse solutions have {listed(traits)}."
        )
    return Conclusion(tone, headline, support)


def _quality_in_brief(findings: Findings, names: list[str]) -> Conclusion:
    gains, figures = 0, []
    for name in names:
        gains += _outcome(findings.get("accuracy_difference", MODEL, "majority", name)) == "gain"
        accuracy, guess = (findings.get("accuracy", who, scope=name) for who in (MODEL, "majority"))
        figure = f"{accuracy.figure} against {guess.figure}" if accuracy and guess else None
        figures.append(f"{name} {figure or 'has too little data'}")
    headline = (
        f"A model tells good from worse solutions clearly better than a guess in {gains} of "
        f"{len(names)} training sets."
    )
    support = f"Accuracy on unseen instances, and of the majority guess: {'; '.join(figures)}."
    return Conclusion("gain" if gains == len(names) else "unclear", headline, [support])


def _data(findings: Findings, name: str) -> str:
    kept = findings.total("training_instances", "kept", scope=name)
    dropped = sum(int(row.value or 0) for row in _in_set(findings, "training_dropped", name))
    return f"{counted(kept, 'instance')} gave examples, and {dropped:,} did not."


def _traits(findings: Findings, outline: Outline, name: str) -> Iterator[str]:
    """The metrics that clearly differ between good and worse solutions, by importance."""
    for feature in most_important(findings, name):
        ratio = findings.get("worse_to_good_ratio", feature, scope=name)
        if (
            ratio
            and ratio.low is not None
            and ratio.high is not None
            and not ratio.low <= 1 <= ratio.high
        ):
            meaning = outline.meanings.get(feature, "").rstrip(".")
            gloss = f" ({meaning[0].lower()}{meaning[1:]})" if meaning else ""
            yield f"{ratio.figure} times the {feature}{gloss}"


def most_important(findings: Findings, name: str) -> list[str]:
    """A model's features by their mean absolute SHAP value, without those that it ignores."""
    rows = [row for row in _in_set(findings, "feature_importance", name) if row.value]
    return [row.subject for row in sorted(rows, key=lambda row: -(row.value or 0))]


def _edges(findings: Findings) -> Iterator[Conclusion]:
    recall, plain = (
        findings.get("edge_recall", who, scope=EDGES) for who in (MODEL, "distance-rank")
    )
    if recall is None or plain is None:
        headline = "There is too little data to test the model of good edges."
        yield Conclusion("caution", headline, [_data(findings, EDGES)])
        return
    tone = _outcome(findings.get("edge_recall_difference", MODEL, "distance-rank", EDGES))
    how = {"gain": "better than", "loss": "worse than"}.get(tone, "not clearly better than")
    support = (
        f"Picking as many edges as a good solution has, it finds {recall.with_interval} of that "
        f"solution's edges, against {plain.figure} by nearness alone, on "
        f"{counted(recall.count, 'instance')} that it had not seen."
    )
    yield Conclusion(
        tone, f"A model predicts good solutions' edges {how} distance does.", [support]
    )


def learning_tables(findings: Findings, outline: Outline) -> list[TextTable]:
    """Those of the tables that have rows."""
    names = [*outline.training_sets, EDGES]
    tables = [
        _scores(
            findings,
            outline.training_sets,
            "Telling good from worse",
            "Accuracy on instances held out. Ranking a pair, with both solutions in view, is the "
            "easier task.",
            {"accuracy": "One solution alone", "pair_accuracy": "Ranking a pair"},
        ),
        _scores(
            findings,
            [EDGES],
            "Finding the edges of good solutions",
            "The share of a good solution's edges among the top picks, on instances held out.",
            {
                "edge_recall": "As many picks as edges",
                "edge_recall_in_triple": "Three times as many",
            },
        ),
        TextTable(
            "What the models learnt from",
            "",
            ["Training set", "Instances kept", "Instances dropped", "Good", "Worse", "Duplicates"],
            [_training_row(findings, name) for name in names] if findings.rows else [],
        ),
    ]
    return [table for table in tables if table.rows]


def _scores(
    findings: Findings, names: list[str], title: str, note: str, columns: dict[str, str]
) -> TextTable:
    has_published = any(row.published is not None for row in findings.named(next(iter(columns))))
    rows = []
    for name in names:
        for model, words in MODELS.items():
            scores = [findings.get(column, model, scope=name) for column in columns]
            if (first := scores[0]) is None:
                continue
            paper = Cell("" if first.published is None else first.written(first.published))
            rows.append([Cell(words, name), *map(cell, scores), *([paper] * has_published)])
    return TextTable(
        title, note, ["Model", *columns.values(), *["Published"] * has_published], rows
    )


def _training_row(findings: Findings, name: str) -> list[Cell]:
    def itemised(finding: str) -> Cell:
        rows = [row for row in _in_set(findings, finding, name) if row.value]
        total = sum(int(row.value or 0) for row in rows)
        return Cell(f"{total:,}", "\n".join(f"{row.subject}: {row.value:,.0f}" for row in rows))

    excluded = [row.subject for row in _in_set(findings, "excluded_features", name)]
    return [
        Cell(name, f"without {listed(excluded)}, as a restatement of cost" if excluded else ""),
        Cell(itemised("training_instances").text),
        *map(itemised, ["training_dropped", "good_examples", "worse_examples"]),
        Cell(itemised("training_duplicates").text),
    ]


def _in_set(findings: Findings, finding: str, name: str) -> list[Finding]:
    return [row for row in findings.named(finding) if row.scope == name]
