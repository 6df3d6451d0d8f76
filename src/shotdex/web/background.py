"""Heavy work goes to other processes, at a low priority, so that it cannot stall a search."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

from shotdex.workers import Pool

_Result = TypeVar("_Result")


class Workers:
    """The processes start when they are first needed. `watched` ones end a decoder that hangs."""

    def __init__(self, count: int, niceness: int, watched: bool = False) -> None:
        self._pool, self._threads = Pool(watched, niceness), ThreadPoolExecutor(count)
        self._free = asyncio.Semaphore(count)

    def submit(self, work: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        return self._threads.submit(self._pool, work, *arguments)

    async def run(self, request: Request, work: Callable[..., _Result], *arguments: Any) -> _Result:
        """Work that the browser has stopped waiting for by its turn is not begun."""
        async with self._free:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.wrap_future(self.submit(work, *arguments))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
