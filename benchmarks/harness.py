"""Timing contenders side by side, and measuring peak memory."""

import gc
import os
import time
import tracemalloc
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

SEED = int(os.environ.get("BENCHMARK_SEED", "0"))


def generator(case: int) -> np.random.Generator:
    return np.random.default_rng([case, SEED])


def varied(*sizes: int) -> list[int]:
    """Under a seed other than 0, each size made up to a quarter larger or a fifth smaller."""
    factors = 1.25 ** generator(sum(sizes)).uniform(-1, 1, len(sizes)) if SEED else np.ones(len(sizes))
    return np.rint(factors * sizes).astype(int).tolist()


def one_thread() -> threadpool_limits:
    """On two cores, threaded linear algebra makes small problems slower and every timing erratic."""
    return threadpool_limits(1)


def race(*contenders: Callable[[], Any], seconds: float = 2.0) -> tuple[list[float], list[Any]]:
    """Each one's median time and its result. They take turns, so that a busy machine slows all alike."""
    times: list[list[float]] = [[] for _ in contenders]
    end = time.perf_counter() + seconds
    while True:
        results = []
        for contender, record in zip(contenders, times, strict=True):
            start = time.perf_counter()
            results.append(contender())
            record.append(time.perf_counter() - start)
        if time.perf_counter() > end:
            return [median(record) for record in times], results


def peak_megabytes(work: Callable[[], Any]) -> float:
    """The most that Python and numpy held at once during `work`, beyond its inputs."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def header(*columns: str) -> None:
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def versus(case: str, peer: str, times: list[float], *more: object) -> None:
    row(case, duration(times[0]), f"{peer} {duration(times[1])}", f"{times[1] / times[0]:.1f}x", *more)
