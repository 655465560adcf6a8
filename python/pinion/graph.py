"""Graphs: commands that are recorded once, and replayed at less cost."""

import contextlib
import operator
import threading
from collections.abc import Iterator
from typing import Any

from ._library import check, lib, new_handle
from .array import Shape, Submit
from .kernel import Kernel
from .lifetime import owned
from .session import Session
from .sharing import SharedArray


class Graph:
    """Recorded commands, which replay as one. `Device.record` makes one.

    A graph keeps alive the arrays and kernels that it uses.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        handle = new_handle(lib.pinion_record_begin, session.handle)
        self._handle = owned(self, lib.pinion_graph_release, handle)
        self._is_whole = False

    @property
    def handle(self) -> int:
        """The `pi_ext_command_buffer`, which is valid while this object lives."""
        handle: int = lib.pinion_graph_get_handle(self._handle)
        return handle

    def __len__(self) -> int:
        """The number of commands so far, which is also the index of the next."""
        size: int = lib.pinion_graph_get_size(self._handle)
        return size

    def _replay(self, submit: Submit) -> None:
        if not self._is_whole:
            raise RuntimeError("the graph's recording has not ended, or was ended by an exception")
        submit(lib.pinion_enqueue_replay, self._handle)

    def replay(self) -> None:
        """Enqueues the recorded commands on the device's main queue, and returns at once."""
        self._replay(self._session.submit)

    def update(
        self,
        index: int,
        kernel: Kernel,
        *arguments: Any,
        grid: Shape,
        local: Shape | None = None,
        offset: Shape | None = None,
    ) -> None:
        """Replaces the launch at `index` by another, given as for a call of the Kernel.

        This is how a graph gets a new value for a scalar argument. Replays that are already
        enqueued keep the old launch.
        """
        if not isinstance(kernel, Kernel):
            raise TypeError(f"kernel must be a pinion.Kernel, not {kernel!r:.200}")
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"index is {index}, but the graph has {len(self)} commands")
        launch = kernel._launch_of(arguments, grid, local, offset)
        for shared in arguments:
            if isinstance(shared, SharedArray):
                self._session.borrow_for(self, shared._view)
        check(lib.pinion_graph_update(self._handle, int(index) % len(self), *launch.words))

    def __repr__(self) -> str:
        return f"<pinion.Graph of {len(self)} commands on {self._session.id}>"


@contextlib.contextmanager
def recording(session: Session) -> Iterator[Graph]:
    graph, thread = Graph(session), threading.get_ident()
    try:
        session.recordings[thread] = graph
        yield graph
    finally:
        result = lib.pinion_record_end(graph._handle)
        session.recordings.pop(thread, None)
    check(result)
    graph._is_whole = True
