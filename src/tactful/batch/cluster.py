"""A job on Ray Data. Each input is read by a task, and each part is worked on and written by an actor."""

import os
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from tactful.batch.inputs import Inputs, Survey, for_output, for_survey, survey
from tactful.batch.job import Work
from tactful.batch.journal import job_key, save_json, work_folder
from tactful.batch.progress import progress_bar
from tactful.batch.ray_session import connected
from tactful.batch.tally import Tally
from tactful.data import streams
from tactful.data.read import Reading
from tactful.data.table import Table
from tactful.data.write import Writer
from tactful.errors import InputError, TactfulError
from tactful.terminal import notify

Row = dict[str, Any]
_SHARED = "; with --ray, every node must find it under the same path"


def run_on_ray(
    paths: Sequence[str], reading: Reading, work: Work, output: Path, writer: Writer, address: str
) -> Tally:
    if any(map(streams.is_pipe, paths)):
        raise InputError("--ray reads files, not a pipe")
    if writer.kind == "xlsx":
        raise InputError("--ray writes a folder of csv, tsv, jsonl or parquet files, not xlsx")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists; --ray needs a new or empty folder")
    paths, reading = [str(Path(path).absolute()) for path in paths], for_output(reading, writer.kind)
    # So that a mistake does not wait for a cluster to start.
    survey(islice(reading.parts(paths[0]), 1), reading.text_column, None)
    with connected(address) as ray, progress_bar(paths, False) as bar:
        task = ray.remote(_survey)
        surveys = [_raised(result) for result in ray.get([task.remote(reading, path) for path in paths])]
        inputs, total = Inputs.of(paths, reading, writer.kind, surveys), Tally()
        with work_folder(output, job_key(inputs.identity(), work.identity(), writer)) as folder:
            (folder / "parts").mkdir(exist_ok=True)
            if finished := len(list(folder.glob("*.json"))):
                notify(f"resuming after {finished:,} finished parts")
            for row in _results(ray, _Job(inputs, work, writer, folder)):
                number, share_read, tally = _raised(pickle.loads(row["outcome"]))
                total.add(tally)
                bar.update("Scoring", number, share_read, total.rows)
            (folder / "parts").replace(output.resolve())
    return total


@dataclass(frozen=True)
class _Job:
    inputs: Inputs
    work: Work
    writer: Writer
    folder: Path


def _results(ray: Any, job: _Job) -> Iterator[Row]:
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # A block for each part, or small inputs would reach only one actor.
    count, cores = len(job.inputs.paths), max(int(ray.cluster_resources().get("CPU", 1)), 1)
    parts = ray.data.range(count, override_num_blocks=count).map_batches(
        _read,
        fn_args=(ray.put(job.inputs), streams.PART_BYTES),
        batch_size=1,
        # Reading is light, and must not wait for a core that an actor holds.
        num_cpus=0,
        compute=ray.data.TaskPoolStrategy(size=cores),
    )
    outcomes = parts.map_batches(
        _Worker,
        # The job is bytes, or Ray would make its arrays read-only, and Numba would compile again for those.
        fn_constructor_args=(ray.put(pickle.dumps(job)),),
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=None),
    )
    try:
        yield from outcomes.iter_rows()
    except ray.exceptions.RayError as error:
        reason = str(error).strip().splitlines()[-1]
        raise OSError(f"Ray gave up: {reason}") from error


def _raised(result: Any) -> Any:
    """Errors travel as results, which Ray neither retries nor wraps in a traceback."""
    if isinstance(result, Exception):
        raise result
    return result


def _survey(reading: Reading, path: str) -> Survey | Exception:
    try:
        return survey(for_survey(reading).parts(path), reading.text_column, None)
    except TactfulError as error:
        return InputError(f"{error}{_SHARED * str(error).startswith('cannot read')}")


def _read(batch: Row, inputs: Any, part_bytes: int) -> Iterator[Any]:
    import ray

    streams.PART_BYTES = part_bytes  # Finished parts are known by their numbers, so all must cut alike.

    def block(item: object) -> Any:
        return pa.table({"part": pa.array([pickle.dumps(item)], pa.large_binary())})

    try:
        for number in batch["id"].tolist():
            for place, part in enumerate(ray.get(inputs).parts(number)):
                yield block((number, place, part))
    except TactfulError as error:
        yield block(error)


class _Worker:
    def __init__(self, job: Any) -> None:
        import ray

        self._job: _Job = pickle.loads(ray.get(job))

    def __call__(self, batch: Any) -> Any:
        outcomes = []
        for item in batch["part"].to_pylist():
            try:
                number, place, part = _raised(pickle.loads(item))
                outcomes.append(pickle.dumps((number, part.share_read, self._finish(number, place, part))))
            except (TactfulError, OSError) as error:
                outcomes.append(pickle.dumps(error))
        return pa.table({"outcome": outcomes})

    def _finish(self, number: int, place: int, part: Table) -> Tally:
        """Ray runs it again if its worker dies, and that only writes the same file again."""
        job, name = self._job, f"part-{number:06}-{place:06}"
        if not job.folder.is_dir():
            raise InputError(f"a worker cannot find the output's folder{_SHARED}")
        if (receipt := job.folder / f"{name}.json").exists():
            return msgspec.json.decode(receipt.read_bytes(), type=Tally)
        done, tally = job.work(part, job.inputs.surveys[number].text_column)
        with (
            (draft := job.folder / f"{name}.{os.getpid()}").open("wb") as stream,
            job.writer.into(stream) as write,
        ):
            write(done)
        draft.replace(job.folder / "parts" / f"{name}.{job.writer.kind}")
        save_json(tally, receipt)
        return tally
