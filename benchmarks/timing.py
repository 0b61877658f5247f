"""Timing several jobs against each other on a machine that may be busy."""

import statistics
import subprocess
import sys
import time
from functools import partial


def median_seconds(jobs, rounds, prepare=lambda name: ()):
    """Run the jobs in turn, once to warm up and then `rounds` times. `prepare` is not timed."""
    seconds = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            arguments = prepare(name)
            start = time.perf_counter()
            job(*arguments)
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def python(*arguments, **options):
    """A job that is a whole process."""
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, check=True, capture_output=True, text=True, **options)


def command(*arguments, **options):
    return python("-m", "tactful", *arguments, **options)


def show(title, jobs, counts=None, rounds=1, **options):
    """Print each job beside the first, and return how many times as long it takes, for a post if `counts`."""
    print(f"\n{title}")
    seconds = median_seconds(jobs, rounds, **options)
    costs = {name: time / (counts[name] if counts else 1) for name, time in seconds.items()}
    ratios = {name: cost / next(iter(costs.values())) for name, cost in costs.items()}
    for name, cost in costs.items():
        figure = f"{1 / cost:>12,.0f} posts/s" if counts else f"{cost:>8.2f} s"
        print(f"  {name:<44}{figure}{ratios[name]:>8.1f} x the time", flush=True)
    return ratios
