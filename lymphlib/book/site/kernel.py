"""Run one notebook through papermill."""

import asyncio
import logging
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

import papermill
import zmq
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from lymphlib.errors import BuildError

CELL_SECONDS = 1200


def _manager_class(
    folder: Path, environment: Mapping[str, str], stop: Event
) -> type[AsyncKernelManager]:
    """Each kernel gets its own folder and environment, so that threads can run them together."""

    class Manager(AsyncKernelManager):
        watching: asyncio.Task[None] | None = None

        def __init__(self, **options: Any) -> None:
            # Ignore installed kernels: a user's own "python3" may point to another environment.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            options |= {"cwd": str(folder), "env": {**os.environ, **environment}}
            await super().start_kernel(**options)
            self.watching = asyncio.create_task(self.kill_when_stopped())

        async def kill_when_stopped(self) -> None:
            while not stop.is_set():
                await asyncio.sleep(0.1)
            if self.provisioner is not None and self.has_kernel:
                await self.provisioner.kill()  # This ends the kernel's children too.

        async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
            if self.watching is not None:
                self.watching.cancel()
                await asyncio.wait([self.watching])
            await super().cleanup_resources(restart)

    return Manager


@contextmanager
def _private_sockets() -> Iterator[Config]:
    """Reach the kernel through a folder of our own, where the system allows it.

    With TCP, Jupyter picks ports a second before the kernel binds them, so a neighbour may take
    one; and any user of the machine may listen to the outputs.
    """
    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder) / "k"
        if zmq.has("ipc") and len(os.fsencode(f"{stem}-1")) <= zmq.IPC_PATH_MAX_LEN:
            yield Config(KernelManager={"transport": "ipc", "ip": str(stem)})
        else:
            yield Config()


def run_notebook(
    notebook: NotebookNode,
    *,
    name: str,
    folder: Path,
    environment: Mapping[str, str] | None = None,
    extension: str | None = None,
    stop: Event | None = None,
) -> NotebookNode:
    """Execute `notebook` in `folder`, until `stop` is set. A failure names the cell.

    The kernel first loads the IPython `extension`, and doesn't start if that fails.
    """
    arguments = ["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.enabled=False"]
    if extension:
        arguments += [f"--ext={extension}", "--IPKernelApp.reraise_ipython_extension_failures=True"]
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        with _private_sockets() as config:
            return papermill.execute_notebook(
                notebook,
                None,
                kernel_name="python3",
                kernel_manager_class=_manager_class(folder, environment or {}, stop or Event()),
                config=config,
                progress_bar=False,
                start_timeout=180,
                execution_timeout=CELL_SECONDS,
                extra_arguments=arguments,
            )
    except papermill.PapermillExecutionError as error:
        source = "\n".join(f"    {line}" for line in error.source.splitlines())
        raise BuildError(
            f"{name} failed in cell {error.cell_index + 1}:\n{source}\n"
            f"{error.ename}: {error.evalue}"
        ) from None
    except CellTimeoutError as error:
        raise BuildError(f"{name} was stopped. {error}") from None
    except DeadKernelError:
        raise BuildError(f"The kernel died while running {name}; was memory short?") from None
    except RuntimeError as error:  # What jupyter_client raises while it waits for the kernel.
        raise BuildError(f"Python did not start for {name}: {error}.") from None
