"""What every rule's script does around its real work."""

import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, Protocol

import xarray as xr

from .._errors import OrbitRecoveryError
from .._files.storage import write_result
from .._memory import settings


class Job(Protocol):
    """The part of a Snakemake job that a script hands over."""

    input: Any
    output: Any
    params: Any
    log: Any
    config: Mapping[str, Any]


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Send output and any traceback to the log. A fault of the input also gets a line on screen."""
    with (
        Path(log).open("w", encoding="utf-8") as file,
        redirect_stdout(file),
        redirect_stderr(file),
    ):
        began = time.perf_counter()
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            if isinstance(error, OrbitRecoveryError):
                sys.exit(f"Error: {error}")
            raise
        print(f"finished in {time.perf_counter() - began:.1f} s")


def run_stage(stage: Callable[..., xr.Dataset], job: Job) -> None:
    """Call ``stage`` with the rule's named inputs and settings, and store what it returns."""
    settings.max_memory = job.config["max_memory"]
    with logged(job.log[0]):
        result = stage(**dict(job.input.items()), **job.params["settings"])
        write_result(result, job.output[0], dict(job.params.items()), job.config["seed"])
