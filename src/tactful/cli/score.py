from pathlib import Path
from typing import Annotated

import typer

from tactful.cli import options
from tactful.terminal import notify


def score(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Tables or plain text; - is standard input.")
    ],
    output: options.Output = None,
    format: options.Format = None,
    model: options.Model = "default",
    language: options.Language = None,
    threshold: options.Threshold = None,
    spans: Annotated[bool, typer.Option("--spans", help="Add the offsets of the offending words.")] = False,
    verbatim: options.Verbatim = False,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    no_header: options.NoHeader = False,
    threads: options.Threads = None,
) -> None:
    """Write the same rows with result columns added."""
    import numpy as np

    from tactful.batch.files import joined, judge_table, output_format
    from tactful.cli.inputs import read_tables
    from tactful.data.write import open_output, write_frame
    from tactful.detector import load
    from tactful.scorers.base import MALFORMED, STATUSES, TOO_LONG

    output = None if output == Path("-") else output
    kind = output_format(output, format, files)
    detector = load(model, threads=threads)
    with open_output(output) as stream:
        tables = read_tables(files, encoding, no_header, text_column)
        results = [judge_table(detector, table, text_column, language, threshold, spans) for table in tables]
        frame, json_columns = joined(tables, results)
        write_frame(
            frame, stream, kind or tables[0].format.replace("parquet", "jsonl"), json_columns, verbatim
        )

    for table, part in zip(tables, results, strict=True):
        for status in (MALFORMED, TOO_LONG):
            if (part.statuses == status).any():
                notify(f"{table.describe_rows(part.statuses == status, STATUSES[status])} not scored")
    counts = np.bincount(np.concatenate([part.statuses for part in results]))
    statuses = "".join(
        f", {count:,} {name}" for name, count in zip(STATUSES[1:], counts[1:], strict=False) if count
    )
    flagged = sum(int((part.choices > 0).sum()) for part in results)
    notify(f"{len(frame):,} row{'s' * (len(frame) != 1)}: {flagged:,} offensive{statuses}")
