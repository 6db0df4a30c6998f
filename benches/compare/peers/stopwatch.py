"""Timing and reporting for the Python peers, to match scenes/stopwatch.rhai."""

import json
from collections.abc import Callable
from statistics import median_high
from time import perf_counter


def typical(calls: int, job: Callable[[int], None]) -> float:
    """Calls job(0) to job(calls - 1), and returns the median milliseconds that a call took."""
    seconds = []
    for index in range(calls):
        began = perf_counter()
        job(index)
        seconds.append(perf_counter() - began)
    return 1000 * median_high(seconds)


def report(**figures: float) -> None:
    print(json.dumps({name: float(value) for name, value in figures.items()}))
