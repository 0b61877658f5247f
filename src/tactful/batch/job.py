"""Taking inputs through some work to an output. Reading, working and writing overlap."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from tactful.batch.inputs import Inputs, open_inputs
from tactful.batch.journal import job_key, open_journal
from tactful.batch.progress import Bar, progress_bar
from tactful.batch.tally import Tally
from tactful.data.outputs import open_output
from tactful.data.read import Reading
from tactful.data.streams import is_pipe
from tactful.data.table import Table
from tactful.data.write import Writer
from tactful.errors import InputError
from tactful.terminal import notify
from tactful.threads import Prefetched, in_background


class Work(Protocol):
    def identity(self) -> list[object]:
        """Whatever its results depend on."""

    def __call__(self, table: Table, text_column: str) -> tuple[Table, Tally]: ...


class _Sink(NamedTuple):
    append: Callable[[Table, Tally], None]
    tally: Tally
    parts_done: int = 0


@contextmanager
def surveyed(
    paths: Sequence[str], reading: Reading, output: Path | None, kind: str | None
) -> Iterator[tuple[Inputs, Bar]]:
    if output is not None and (output.is_dir() or not output.resolve().parent.is_dir()):
        raise InputError(f"cannot write {output}: {'it is a' if output.is_dir() else 'no such'} folder")
    with ExitStack() as stack:
        bar = stack.enter_context(progress_bar(paths, output is None))
        yield (
            open_inputs(
                paths, reading, kind, lambda n, part: bar.update("Reading", n, part.share_read), stack
            ),
            bar,
        )


def run_job(inputs: Inputs, work: Work, output: Path | None, writer: Writer, bar: Bar, title: str) -> Tally:
    with (
        _open_sink(inputs, work, output, writer) as sink,
        closing(Prefetched(islice(inputs.all_parts(), sink.parts_done, None))) as parts,
        in_background(sink.append) as append,
    ):
        rows, names = sink.tally.rows, None
        if sink.parts_done:
            notify(f"resuming after {rows:,} finished rows")
        for number, part in parts:
            done, tally = work(part, inputs.surveys[number].text_column)
            if inputs.schema is None and names and (new := set(done.frame.columns) - names):
                notify(f"a key clashes with a result, which from line {part.lines[0]} on is {min(new)!r}")
            rows, names = rows + tally.rows, set(done.frame.columns)
            append(done, tally)
            bar.update(title, number, part.share_read, rows)
    return sink.tally


@contextmanager
def _open_sink(inputs: Inputs, work: Work, output: Path | None, writer: Writer) -> Iterator[_Sink]:
    is_file = output is not None and not is_pipe(output)
    if output and is_file and (identity := inputs.identity()):
        with open_journal(output, writer, job_key(identity, work.identity(), writer)) as journal:
            yield _Sink(journal.append, journal.tally, journal.parts_done)
        return
    total, scratch = Tally(), output.resolve().parent if output and is_file else None
    with open_output(output) as stream, writer.into(stream, scratch) as write:

        def append(table: Table, tally: Tally) -> None:
            write(table)
            total.add(tally)

        yield _Sink(append, total)
