"""Runs a ppiscale command and measures its time and memory from outside."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    driver_mb: float  # peak resident memory of the command's own process
    worker_mb: list[float]  # the largest Dask worker with its sandbox, every half second


def measure_command(*arguments: object) -> Cost:
    started = time.perf_counter()
    process = psutil.Popen(
        [sys.executable, "-m", "ppiscale", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    driver, workers, sampled = 0.0, [], started
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            driver = max(driver, _peak_mb(process))
            if time.perf_counter() - sampled > 0.5:
                sampled = time.perf_counter()
                families = [[child, *child.children(recursive=True)] for child in process.children()]
                workers.append(max((sum(map(_peak_mb, family)) for family in families), default=0))
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(0.05)
    if process.returncode:
        sys.exit(f"ppiscale {arguments[0]} failed")
    return Cost(time.perf_counter() - started, driver, workers)


def _peak_mb(process: psutil.Process) -> float:
    """Linux keeps the peak; elsewhere this is the present size."""
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return process.memory_info().rss / 1e6
