"""The command line. Each command imports the heavy layers only when it runs."""

import logging
import os
import sys
from typing import Annotated, NoReturn

import typer

from tactful.cli import check, compare, evaluate, normalize, recipes, reproduce, score, serve, train
from tactful.errors import TactfulError
from tactful.terminal import notify
from tactful.version import __version__

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    check.check,
    score.score,
    train.train,
    evaluate.evaluate,
    compare.compare,
    reproduce.reproduce,
    normalize.normalize,
    recipes.recipes,
    serve.serve,
):
    app.command(cls=score.ScoreCommand if command is score.score else None)(command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find offensive language in Arabic, Danish, English, Greek and Turkish."""
    if version or context.invoked_subcommand is None:
        print(f"tactful {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> NoReturn:
    # Results are UTF-8 whatever the locale, like the files that tactful writes.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if sys.stderr.isatty():
        logging.basicConfig(format="%(name)s: %(message)s")
        logging.getLogger("tactful").setLevel(logging.INFO)
    try:
        status = app(prog_name="tactful", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError, SystemExit:  # Typer and Rich turn a closed pipe into an exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.
        status = 0
    except typer.TyperException as error:
        status = _fail(error.format_message())
    except (TactfulError, OSError) as error:
        sys.unraisablehook = _report_unless_a_write_failed
        status = _fail(str(error))
    sys.exit(status)


def _report_unless_a_write_failed(unraisable: sys.UnraisableHookArgs) -> None:
    """XlsxWriter leaves its files open on a full disk, and each fails again as Python closes it."""
    if not isinstance(unraisable.exc_value, OSError):
        sys.__unraisablehook__(unraisable)


def _fail(message: str) -> int:
    notify(f"error: {message}")
    return 2
