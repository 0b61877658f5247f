"""Timing several jobs against each other on a machine that may be busy."""

import statistics
import time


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
