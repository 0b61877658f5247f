"""`score --ray`, on clusters that these tests start on the loopback interface."""

import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import psutil
import pytest

from tactful.data.read import read_table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray runs several nodes only on Linux")
MODEL = Path(__file__).with_name("formats") / "format-1"
POSTS = "id,text\n" + "".join(
    f"{n},a,b\n" if n % 97 == 0 else f'00{n},"@x you moron\n{n}"\n' for n in range(3000)
)
SCORE = "from tactful import cli; from tactful.data import streams; streams.PART_BYTES = 2000; cli.main()"
TWO_NODES = """
import sys
from tactful.batch.ray_session import private_environment

with private_environment():
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
    cluster.add_node(num_cpus=1)
    print(cluster.address, flush=True)
    sys.stdin.read()
    cluster.shutdown()
"""
SHARED = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_TOKEN": secrets.token_hex(32)}


def start(*arguments, environment=None):
    command = [sys.executable, "-c", SCORE, "score", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)


def rows_in(folder):
    return pl.concat(read_table(path).frame for path in sorted(Path(folder).iterdir()))


def wait_for_parts(job, count):
    while len(list(Path().glob(".out.tactful/*/parts/*"))) < count:
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.005)


def test_two_nodes_give_one_process_s_rows_though_a_worker_is_killed(run, write):
    inputs = (
        write("a.csv", POSTS),
        write("b.jsonl", '{"body": "hi", "score": 5}\n'),
        "--model",
        MODEL,
        "--spans",
    )
    summary = run("score", *inputs, "-o", "whole.parquet").err
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=SHARED, **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        with start(*inputs, "-o", "out", "--ray", address, environment=SHARED) as job:
            wait_for_parts(job, 3)
            own = psutil.Process(cluster.pid).children(recursive=True)
            workers = [
                process
                for process in own
                if process.is_running() and "_Worker" in " ".join(process.cmdline())
            ]
            workers[0].kill()
            assert not Path("out").exists()
            assert job.stderr.read().endswith(summary)
    assert len(list(Path("out").iterdir())) > 30
    assert rows_in("out").equals(pl.read_parquet("whole.parquet"))


def test_with_no_address_ray_listens_on_loopback_alone(run, write):
    run("score", write("a.csv", POSTS), "-o", "whole.csv")
    with start("--ray", "a.csv", "-o", "out", "--format", "csv") as job:
        wait_for_parts(job, 1)
        own = [psutil.Process(job.pid), *psutil.Process(job.pid).children(recursive=True)]
        sockets = [socket for process in own if process.is_running() for socket in process.net_connections()]
    assert job.returncode == 0
    assert {socket.laddr.ip.removeprefix("::ffff:") for socket in sockets} <= {"127.0.0.1", "::1"}
    assert sockets
    assert rows_in("out").equals(read_table("whole.csv").frame)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv", "--ray"], "name it with -o"),
        (["-", "-o", "out", "--ray"], "not a pipe"),
        (["a.csv", "-o", ".", "--ray"], "new or empty folder"),
        (["a.csv", "-o", "out.xlsx", "--ray"], "not xlsx"),
        (["a.csv", "-o", "out", "--ray", "--text-column", "x"], "no column 'x'"),
    ],
)
def test_mistakes_are_refused_before_ray_starts(run, write, monkeypatch, arguments, message):
    monkeypatch.setattr("tactful.batch.cluster.connected", None)
    write("a.csv", POSTS)
    assert message in run("score", *arguments).error
