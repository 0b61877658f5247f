"""The pages that `evaluate`, `compare` and `reproduce` write."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from tactful.study import charts
from tactful.study.evaluation import Judged
from tactful.study.mistakes import GROUPS, KINDS
from tactful.study.page import Html, as_html, page, table, tag
from tactful.study.tables import TextTable, comparison_tables, evaluation_tables, paper_tables
from tactful.text.arabic.letters import LETTERS

_MOST_POSTS, _LONGEST_EXCERPT, _MOST_CATEGORIES = 200, 800, 40


def evaluation_page(
    title: str, judged: Judged, wrong: pl.DataFrame, categories: Mapping[str, Mapping[str, int]]
) -> bytes:
    figures, rows = judged.figures, judged.rows
    *tables, _ = evaluation_tables(figures)
    plots = [charts.confusion(**figures["confusion"])]
    if "calibration_error" in figures:
        is_positive, scores = rows["truth"].to_numpy() > 0, rows["score"].to_numpy()
        plots += [
            charts.precision_recall(is_positive, scores, rows["predicted"].to_numpy() > 0),
            charts.calibration(is_positive, scores),
            tag("p", f"Calibration error, over 15 bins: {figures['calibration_error']:.3f}."),
        ]
    return page(
        title,
        tag("p", f"{figures['rows']:,} rows of {', '.join(rows['file'].unique(maintain_order=True))}."),
        *_tables(tables),
        *plots,
        *_categories(categories),
        *_mistakes(wrong, figures["confusion"]["labels"]),
    )


def _categories(categories: Mapping[str, Mapping[str, int]]) -> Iterator[Html]:
    if categories:
        yield tag("h2", "Categories that were filled in")
    for error, counts in categories.items():
        shown = dict(list(counts.items())[:_MOST_CATEGORIES])
        rest = sum(counts.values()) - sum(shown.values())
        yield charts.shares(error.capitalize(), shown | ({"(all others)": rest} if rest else {}))


def _mistakes(wrong: pl.DataFrame, labels: list[str]) -> Iterator[Html]:
    several_files = wrong["file"].n_unique() > 1
    for kind in KINDS:
        groups = {name: rows for name in GROUPS if len(rows := wrong.filter(error=kind, group=name))}
        if not groups:
            continue
        yield tag("h2", f"{kind.capitalize()}: {sum(map(len, groups.values())):,}")
        yield charts.shares(
            f"{kind.capitalize()}, by group", {name: len(rows) for name, rows in groups.items()}
        )
        for name, rows in groups.items():
            shown = f" The {_MOST_POSTS} that the system is surest of are shown." * (len(rows) > _MOST_POSTS)
            posts = (
                (
                    f"{row['file']}:{row['line']}" if several_files else row["line"],
                    labels[row["truth"]],
                    labels[row["predicted"]],
                    "" if row["score"] is None else f"{row['score']:.2f}",
                    _marked(row["text"] or "", row["spans"] or []),
                )
                for row in rows.head(_MOST_POSTS).iter_rows(named=True)
            )
            yield tag(
                "details",
                tag("summary", f"{name.capitalize()}: {len(rows):,}"),
                tag("p", GROUPS[name], shown),
                table(("Line", "Label", "Predicted", "Score", "Post"), posts),
            )


def _marked(text: str, spans: list[list[int]]) -> Html:
    """Of a long post, the part around its first span."""
    done = max(spans[0][0] - _LONGEST_EXCERPT // 2, 0) if spans and len(text) > _LONGEST_EXCERPT else 0
    last = done + _LONGEST_EXCERPT
    parts: list[str] = ["…" * (done > 0)]
    for start, end in spans:
        if done < end <= last:
            parts += [text[done:start], tag("mark", text[max(start, done) : end])]
            done = end
    # A browser would go by the first letter, which in a tweet is often a mention's.
    direction = (
        "rtl"
        if len(re.findall(f"[{LETTERS}]", text[:last])) > len(re.findall("[A-Za-z]", text[:last]))
        else "auto"
    )
    return tag("div", *parts, text[done:last], "…" * (last < len(text)), class_="post", dir=direction)


def comparison_page(title: str, figures: dict[str, Any]) -> bytes:
    groups: dict[str, list[dict[str, Any]]] = {}
    for result in figures["results"]:
        groups.setdefault(result["recipe"] if "steps" in result else "Recipes", []).append(result)
    plots = (
        charts.intervals(
            name,
            [result.get("steps", result["recipe"]) for result in results],
            [result["macro_f1"] for result in results],
            [result["macro_f1_interval"] for result in results],
        )
        for name, results in groups.items()
    )
    return page(title, *_tables(comparison_tables(figures)), *plots)


def reproduction_page(figures: dict[str, Any]) -> bytes:
    parts = [tag("p", "Each cell has tactful's figure, and the paper's in brackets.")]
    for entry in figures["tables"]:
        parts += [tag("h2", f"Table {entry['number']}. {entry['title']}"), *_tables(paper_tables(entry))]
        measure = "mean" if "mean" in entry["measures"] else "macro_f1"
        for task in dict.fromkeys(cell["task"] for cell in entry["rows"]):
            cells = [cell for cell in entry["rows"] if cell["task"] == task]
            ours, paper = ([cell[whose][measure] for cell in cells] for whose in ("ours", "paper"))
            versions = [list(cell["macro_f1_by_steps"].values()) for cell in cells]
            parts.append(charts.beside_paper(task, [cell["title"] for cell in cells], ours, paper, versions))
    return page(figures["paper"], as_html(*parts))


def _tables(tables: Iterable[TextTable]) -> Iterator[Html]:
    return (table(entry.header, entry.rows) for entry in tables)
