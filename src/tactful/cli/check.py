from contextlib import nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from tactful.cli import options
from tactful.terminal import print_json, printable

if TYPE_CHECKING:
    from rich.text import Text

    from tactful.results import Verdict

# So many characters take about as long to read without Numba as it takes to load.
_MOST_INTERPRETED = 5000
_VERDICTS = {True: ("offensive", "bold red"), False: ("clean", "green")}


def check(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT", help="One post for each argument.")],
    model: options.Model = "default",
    allow: options.Allow = None,
    block: options.Block = None,
    language: options.Language = None,
    threshold: options.Threshold = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print a JSON object on a line for each post.")
    ] = False,
) -> None:
    """Print a verdict for each text, with the offending words marked."""
    from rich.console import Console

    from tactful.cli.models import open_detector
    from tactful.jit import interpreting

    # In an ASCII locale, Python leaves the bytes of other letters undecoded.
    texts = [text.encode(errors="surrogateescape").decode(errors="replace") for text in texts]
    detector = open_detector(model, allow, block)
    with interpreting() if sum(map(len, texts)) <= _MOST_INTERPRETED else nullcontext():
        results = detector.judge(texts, language=language, threshold=threshold, spans=True, categories=json)
    console = Console(soft_wrap=True)
    has_colour = console.color_system is not None and not console.no_color
    for text, verdict in zip(texts, results.verdicts(), strict=True):
        if json:
            fields = asdict(verdict)
            if not results.reports_label:
                del fields["label"], fields["probabilities"]
            print_json({"text": text, **fields})
        else:
            console.print(_line(text, verdict, has_colour))


def _line(text: str, verdict: Verdict, has_colour: bool) -> Text:
    from rich.text import Text

    name, style = (verdict.status, "yellow") if verdict.offensive is None else _VERDICTS[verdict.offensive]
    line = Text.assemble((f"{printable(verdict.label or name):<9}", style), "  ")
    if verdict.score is not None:
        line.append(f"{verdict.score:.2f}  {verdict.language}  ")
    done = 0
    for start, end in verdict.spans:
        line.append(printable(text[done:start]))
        word = printable(text[max(start, done) : end])
        line.append(word if has_colour else f"[{word}]", "bold red underline")
        done = end
    return line.append(printable(text[done:]))
