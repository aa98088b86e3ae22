"""Every lock of a home, by name. The system releases each when its holder dies."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, ReadWriteLock, Timeout, lock_descriptor

from ethgraph.errors import EthgraphError
from ethgraph.progress import working


@dataclass(frozen=True)
class Locks:
    """Whoever needs the writer's lock and another takes the writer's last."""

    root: Path

    def writer(self) -> AbstractContextManager[None]:
        """One process at a time opens the warehouse, publishes or prunes."""
        return self._in_turn("writer", "another writer")

    def imports(self) -> AbstractContextManager[None]:
        """One process at a time adds or removes imported files."""
        return self._in_turn("imports", "another import")

    def labels(self) -> AbstractContextManager[None]:
        """Two syncs at once would pay twice, and prune each other's downloads."""
        return self._in_turn("labels", "another sync of the labels")

    def notifier(self) -> AbstractContextManager[None]:
        """Tasks that fail together send one message."""
        return self._in_turn("notifier", "another notification")

    def reading_landing(self) -> AbstractContextManager[None]:
        """Shared by the loads that read landing's copies, which keeps those from being deleted."""
        return self._landing().read_lock()

    @contextmanager
    def sweeping_landing(self) -> Iterator[bool]:
        """Does not wait. Yields whether it has landing to itself."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self._landing().write_lock(blocking=False))
            except Timeout:
                alone = False
            else:
                alone = True
            yield alone

    @contextmanager
    def airflow(self) -> Iterator[None]:
        """Refuses to go on while another process runs Airflow for this home."""
        with claimed(self.root) as alone:
            if not alone:
                raise EthgraphError(f"Airflow already runs for {self.root}; stop that one first")
            yield

    def _landing(self) -> ReadWriteLock:
        return ReadWriteLock(self.root / "landing.lock", is_singleton=False)

    @contextmanager
    def _in_turn(self, name: str, holder: str) -> Iterator[None]:
        with working(f"Waiting for {holder}"):
            held = FileLock(self.root / f"{name}.lock").acquire()
        with held:
            yield


@contextmanager
def claimed(folder: Path) -> Iterator[bool]:
    """Marks a folder as in use, without a file in it. Yields False if another holder already has."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield lock_descriptor(descriptor, blocking=False)
    finally:
        os.close(descriptor)
