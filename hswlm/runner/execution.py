"""Executing notebooks through papermill, side by side, here or on a Dask cluster."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.manager import AsyncKernelManager

from ..corpus import sweep_cache
from ..plumbing.files import DATA, PACKAGE
from ..plumbing.messages import progress
from ..plumbing.parallel import connect, cores

Job = str  # a notebook's source, with its parameters set
Setting = tuple[str, str, str]  # a name for the shared work, the working folder, the code's digest
# Imports are most of a short notebook's time, and collecting garbage less often speeds them up.
_LAUNCH = """import gc, runpy
gc.set_threshold(200_000)
runpy.run_module('ipykernel_launcher', run_name='__main__')"""


@dataclass(frozen=True)
class Outcome:
    notebook: str  # executed as far as it went
    error: str | None


def execute_all(
    jobs: Sequence[Job], workers: int | None, scheduler: str | None
) -> Iterator[tuple[int, Outcome]]:
    """Each job's number and outcome, as it finishes. The jobs share their counted text."""
    if jobs:
        setting = (f"hswlm-{uuid.uuid4().hex}", os.getcwd(), code_fingerprint())
        done = _on_cluster(jobs, setting, scheduler) if scheduler else _here(jobs, setting, workers)
        yield from progress(done, "Notebooks", len(jobs))


def fingerprint(files: Iterable[Path], root: Path) -> str:
    """A digest of some files' names and contents."""
    digest = hashlib.sha256()
    for path in sorted(files):
        with path.open("rb") as file:
            digest.update(os.fsencode(Path(os.path.relpath(path, root)).as_posix()))
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def code_fingerprint() -> str:
    return fingerprint(PACKAGE.rglob("*.py"), PACKAGE) + fingerprint(DATA.rglob("*.csv"), DATA)


def _here(
    jobs: Sequence[Job], setting: Setting, workers: int | None
) -> Iterator[tuple[int, Outcome]]:
    workers = min(workers or min(cores(), 4), len(jobs))  # each kernel holds a corpus
    pool = ThreadPoolExecutor(workers)  # the work is in the kernels; threads only wait for them
    stop = threading.Event()
    try:
        threads = max(1, cores() // workers)
        futures = {
            pool.submit(_execute, job, setting, threads, stop): n for n, job in enumerate(jobs)
        }
        yield from ((futures[future], future.result()) for future in as_completed(futures))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        _clean_up(setting[0])


def _on_cluster(
    jobs: Sequence[Job], setting: Setting, address: str
) -> Iterator[tuple[int, Outcome]]:
    with connect(address) as client:
        from distributed import as_completed

        futures = {client.submit(_execute, job, setting, 1): n for n, job in enumerate(jobs)}
        try:
            for future in as_completed(futures):
                error = future.exception()
                yield futures[future], Outcome("", repr(error)) if error else future.result()
        finally:
            client.run(_clean_up, setting[0], on_error="ignore")


def _execute(
    job: Job, setting: Setting, threads: int, stop: threading.Event | None = None
) -> Outcome:
    shared, folder, code = setting
    if code != code_fingerprint():
        return Outcome("", "The package's code differs from that which started the run.")
    work = Path(tempfile.gettempdir(), shared)
    work.mkdir(mode=0o700, exist_ok=True)
    quiet_and_shared = {"HSWLM_QUIET": "1", sweep_cache.FOLDER: str(work)}
    launch = {
        "cwd": folder if os.path.isdir(folder) else None,
        "env": {"OPENBLAS_NUM_THREADS": str(threads), **os.environ, **quiet_and_shared},
        "stderr": subprocess.DEVNULL,
    }

    class OwnKernel(AsyncKernelManager):
        """This very Python, whatever other kernels are installed."""

        def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
            command = [sys.executable, "-c", _LAUNCH, "-f", self.connection_file]
            return command + (extra_arguments or [])

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options | launch)
            if stop:  # an interrupted run must not wait for its kernels
                kill = self.provisioner.process.kill  # type: ignore[union-attr]
                threading.Thread(target=lambda: stop.wait() and kill(), daemon=True).start()

    with tempfile.TemporaryDirectory(dir=work) as scratch:
        path = Path(scratch, "notebook.ipynb")
        for _ in range(3):  # kernels that start together can lose a port
            path.write_text(job, "utf-8")
            try:
                papermill.execute_notebook(
                    path,
                    path,
                    kernel_name="python3",
                    language="python",
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    kernel_manager_class=OwnKernel,
                )
                error = None
            except papermill.PapermillExecutionError as failure:
                error = f"{failure.ename}: {failure.evalue}"
            except RuntimeError as failure:
                error = f"{type(failure).__name__}: {failure}"
                stopped = stop and stop.is_set()
                if not stopped and not any(
                    cell.get("execution_count") for cell in nbformat.read(path, 4).cells
                ):
                    continue
            break
        return Outcome(path.read_text("utf-8"), error)


def _clean_up(shared: str) -> None:
    shutil.rmtree(Path(tempfile.gettempdir(), shared), ignore_errors=True)
