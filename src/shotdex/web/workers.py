"""Heavy work goes to other processes, at a low priority, so that it cannot stall a search."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

from shotdex.errors import UserError

_Result = TypeVar("_Result")

STOPPED = "the work stopped short: the file may be damaged, or memory ran out"


class Workers:
    """The processes start when they are first needed."""

    def __init__(self, count: int, niceness: int) -> None:
        self._count, self._niceness = count, niceness
        self._pool, self._free = self._new_pool(), asyncio.Semaphore(count)

    def submit(self, work: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        try:
            return self._pool.submit(work, *arguments)
        except BrokenProcessPool:  # a decoder crashed; that must cost only its own request
            self._pool = self._new_pool()
            return self._pool.submit(work, *arguments)

    async def run(self, request: Request, work: Callable[..., _Result], *arguments: Any) -> _Result:
        """Work that the browser has stopped waiting for by its turn is not begun."""
        async with self._free:
            if await request.is_disconnected():
                raise ClientDisconnect
            try:
                return await asyncio.wrap_future(self.submit(work, *arguments))
            except BrokenProcessPool:
                raise UserError(STOPPED) from None

    def _new_pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")  # forking a process with threads is unsafe
        return ProcessPoolExecutor(self._count, context, _begin, (self._niceness,))


def stop_workers() -> None:
    for worker in multiprocessing.active_children():
        assert worker.pid
        with suppress(ProcessLookupError):  # it has not yet formed its group
            os.killpg(worker.pid, signal.SIGKILL)
        worker.kill()


def _begin(niceness: int) -> None:
    os.setpgrp()  # so that a worker and the processes that it starts end together
    os.nice(niceness)
    for library in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[library] = "1"
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os.killpg(os.getpid(), signal.SIGKILL)
