"""Read media in worker processes, so that a file that crashes or hangs a decoder costs only itself.

A hang is a lack of progress, counted in ways that a slow disk, a busy machine or a suspended
laptop cannot trip. Workers are fresh interpreters: forking is unsafe beside threads, and
`multiprocessing` would run the caller's script again. They are kept for later calls.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any, TypeVar

from shotdex.errors import MediaError, TransientError, UserError, unreadable

T = TypeVar("T")
R = TypeVar("R")

# Without progress, a worker may compute for the first of these, and sit idle for the second.
BUSY_SECONDS, IDLE_SECONDS = 60.0, 120.0

_BEAT_SECONDS = 1.0
_START = f"from {__name__} import serve; serve()"


def isolated(function: Callable[..., R], *arguments: Any) -> R:
    """Call a module's function in a worker. Any failure is raised as a `UserError`.

    It is a `TransientError` unless the file is known to be the cause.
    """
    request = pickle.dumps((function, arguments))
    worker = _free_worker()
    reply = worker.ask(request)
    if reply is None and worker.process.returncode != -signal.SIGPROF:
        worker = _Worker()  # an earlier file, or the machine, may have been the cause
        reply = worker.ask(request)
    if reply is None:
        error = worker.cause_of_death()
        if function is not _read_a_good_file and not isinstance(error, TransientError):
            _check_decoder(error)
        raise error
    _idle.append(worker)
    result, error = pickle.loads(reply)
    if error:
        raise error
    return result


def _check_decoder(symptom: MediaError) -> None:
    try:
        isolated(_read_a_good_file)
    except MediaError:
        raise TransientError(f"{symptom}, and fails on a good file too") from None


def _read_a_good_file() -> None:
    from shotdex.media.packaged import packaged_clips
    from shotdex.media.probe import probe

    probe(packaged_clips()[-1])


def in_threads(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Map in order. Each thread that calls `isolated` keeps one worker busy."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    def __init__(self) -> None:
        self._line, theirs = Pipe()
        self._stalled = False
        # Our matrices are so small that BLAS threads would spend their time waiting.
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START],
                stdin=theirs.fileno(),
                env=os.environ | settings,
            )

    def ask(self, request: bytes) -> bytes | None:
        """The reply, or None if the worker has died. An empty message is a sign of progress."""
        reply = b""
        try:
            with suppress(EOFError, ConnectionError):
                self._line.send((os.getcwd(), request))  # noqa: PTH109
                while not reply and self._speaks():
                    reply = self._line.recv_bytes()
        finally:
            if not reply:
                self.stop()
        if self.process.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        return reply or None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self._line.close()

    def cause_of_death(self) -> MediaError:
        status = self.process.returncode
        if self._stalled:  # only Linux tells waiting for a disk from idling, and not for all disks
            return TransientError("the decoder hung, or waited too long for the disk")
        if status == -signal.SIGPROF:
            return MediaError("the decoder hung")
        if status in (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGBUS):
            return MediaError("the decoder crashed")
        if status in (-signal.SIGKILL, -signal.SIGTERM):
            return TransientError("the decoder was killed, perhaps for lack of memory")
        return TransientError(f"the decoder ended with status {status}")

    def _speaks(self) -> bool:
        # Many short waits, since a suspension of any length then spends only one of them.
        while not any(self._line.poll(IDLE_SECONDS / 100) for _ in range(100)):
            import psutil

            if psutil.Process(self.process.pid).status() != psutil.STATUS_DISK_SLEEP:
                self._stalled = True
                return False
        return True


_idle: list[_Worker] = []
os.register_at_fork(after_in_child=_idle.clear)


def _free_worker() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.stop()  # as after a notebook was interrupted
        return worker
    return _Worker()


@atexit.register
def _stop_idle() -> None:
    """They would end by themselves, but only a child that was waited for counts in our CPU time."""
    while _idle:
        _idle.pop().stop()


# These are set only in a worker.
_parent: Connection | None = None
_last_beat = 0.0


def progressed() -> None:
    """Say that a file's reader has moved on. Cheap enough to call for every packet."""
    global _last_beat
    if _parent and time.monotonic() - _last_beat > _BEAT_SECONDS:
        _last_beat = time.monotonic()
        signal.setitimer(signal.ITIMER_PROF, BUSY_SECONDS)
        _parent.send_bytes(b"")


def serve() -> None:
    """A worker's life. The system ends it when its timer of processor time runs out."""
    global _parent
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _parent = parent = Connection(sys.stdin.fileno())
    requests: SimpleQueue[tuple[str, bytes]] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                requests.put(parent.recv())
        os._exit(0)  # the parent has ended, perhaps while we are busy

    threading.Thread(target=listen, daemon=True).start()
    with suppress(ConnectionError):
        while True:
            folder, request = requests.get()
            signal.setitimer(signal.ITIMER_PROF, BUSY_SECONDS)
            parent.send(_outcome(folder, request))


def _outcome(folder: str, request: bytes) -> tuple[Any, Exception | None]:
    try:
        os.chdir(folder)
        function, arguments = pickle.loads(request)
        return function(*arguments), None
    except UserError as error:
        return None, error
    except MemoryError:
        return None, TransientError("the decoder ran out of memory")
    except OSError as error:
        return None, unreadable(error)
    except Exception as error:
        return None, TransientError(f"a fault in shotdex or its installation: {error!r}")
