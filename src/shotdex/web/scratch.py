"""A server's private folder for uploads and exports."""

import socket
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from shotdex.machine import cache_folder
from shotdex.storage import digest, remove

_LOCK = "in-use.lock"


class Scratch:
    """It goes when the server stops; that of a server that was killed, when the next one starts."""

    def __init__(self) -> None:
        # Some shared disks lock only within one host.
        prefix = f"serve-{digest(socket.gethostname())}-"
        cache_folder().mkdir(parents=True, exist_ok=True)
        for lock in cache_folder().glob(f"{prefix}*/{_LOCK}"):
            with suppress(OSError), FileLock(lock, blocking=False):  # a timeout is an OSError
                remove(lock.parent)
        # Not the system's temporary folder, which is often in memory.
        self._folder = TemporaryDirectory(prefix=prefix, dir=cache_folder())
        self.path = Path(self._folder.name)
        self._lock = FileLock(self.path / _LOCK, thread_local=False)
        self._lock.acquire()

    def close(self) -> None:
        self._lock.release()
        self._folder.cleanup()
