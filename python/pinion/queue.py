"""Queues, whose commands may overlap, and the events that order and time those commands."""

import ctypes
import functools
from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import ArrayLike, NDArray

from ._library import check, lib, sized
from .array import Array, Memory, Shape, Submit
from .graph import Graph
from .kernel import Kernel
from .lifetime import owned
from .session import Session, wait_in_slices


class Event:
    """Stands for one command. Each method of a Queue that enqueues something returns one.

    Pass it as `after` to make a command of any queue wait for it, or wait for it on the host.
    """

    def __init__(self, session: Session, handle: int) -> None:
        self._session = session
        self._handle = owned(self, lib.pinion_event_release, handle)

    @property
    def handle(self) -> int:
        """The `pi_event`, which is valid while this object lives."""
        handle: int = lib.pinion_event_get_handle(self._handle)
        return handle

    @property
    def done(self) -> bool:
        """Whether the command has completed or failed. Asking does not wait."""
        return self._session.has_ended(self.handle)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the command, and raises its error if it failed.

        Raises TimeoutError if it has not ended after `timeout` seconds. The command then goes on.
        """
        result = wait_in_slices(lib.pinion_event_wait, self._handle, timeout, "the command")
        check(result)
        self._session.forget_ended_transfers()

    @property
    def times(self) -> tuple[int, int]:
        """When the command started and ended, in nanoseconds of the device's clock.

        It waits for the command. The queue or the device must have been made with `profile=True`.
        """
        self.wait()
        start, end = ctypes.c_uint64(), ctypes.c_uint64()
        check(lib.pinion_event_get_times(self._handle, ctypes.byref(start), ctypes.byref(end)))
        return start.value, end.value

    @property
    def seconds(self) -> float:
        """How long the command ran on the device. It needs a profile, as `times` does."""
        start, end = self.times
        return (end - start) / 1e9

    def __repr__(self) -> str:
        return f"<pinion.Event {'done' if self.done else 'pending'} on {self._session.id}>"


Events = Event | Iterable[Event | None] | None


def _listed(after: Events) -> list[Event]:
    given = after if isinstance(after, Iterable) else [after]
    events = [event for event in given if event is not None]
    for event in events:
        if not isinstance(event, Event):
            raise TypeError(f"after takes an Event or a list of them, not {event!r:.200}")
    return events


class Queue:
    """Runs its commands in order, while those of the device's other queues may overlap them.

    `Device.queue` makes one, and `Device.main_queue` is the one that kernels and arrays use by
    themselves. No method but `wait` waits. Each of the others returns the command's Event, and
    takes `after`: an Event, or a list of them, that must end before the command starts. A `None`
    among them is ignored. Nothing else orders the commands of two queues.
    """

    def __init__(self, session: Session, handle: int | None) -> None:
        self._session = session
        self._handle = handle and owned(self, lib.pinion_queue_release, handle)

    @property
    def handle(self) -> int:
        """The `pi_queue`, which is valid while this object lives."""
        handle: int = lib.pinion_queue_get_handle(self._handle)
        return handle or lib.pinion_device_get_queue(self._session.handle)

    def _enqueue(self, after: Events, command: Callable[[Submit], object]) -> Event:
        """`command` calls its argument for each step. One with no steps becomes a marker."""
        waits = _listed(after)
        handles = (ctypes.c_void_p * len(waits))(*(event._handle for event in waits))
        result = ctypes.c_void_p()
        order = sized(
            "pinion_order",
            queue=self._handle,
            wait_count=len(waits),
            wait_list=ctypes.addressof(handles),
            event=ctypes.addressof(result),
        )
        events = []

        def submit(function: Callable[..., int], *arguments: object) -> None:
            self._session.throttle()
            check(function(ctypes.byref(order), *arguments))
            events.append(Event(self._session, result.value or 0))

        command(submit)
        if not events:
            submit(lib.pinion_enqueue_marker, self._session.handle)
        return events[-1]

    def _require_own(self, value: Any, kind: type, name: str) -> None:
        if not isinstance(value, kind):
            wanted = "Array or Image" if kind is Memory else kind.__name__
            raise TypeError(f"{name} must be a pinion.{wanted}, not {value!r:.200}")
        if value._session is not self._session:  # type: ignore[attr-defined]
            raise ValueError(f"{name} is {value!r}, which is not of the queue's own Device")

    def _transfer(
        self, function: Callable[..., int], memory: Memory, host: NDArray[Any], after: Events
    ) -> Event:
        command = functools.partial(memory._transfer, function, host)
        with self._session.borrowing(host) as key:
            event = self._enqueue(after, command)
            self._session.note_transfer(key, event.handle, event._finalizer)  # type: ignore[attr-defined]
        return event

    def launch(
        self,
        kernel: Kernel,
        *arguments: Any,
        grid: Shape,
        local: Shape | None = None,
        offset: Shape | None = None,
        after: Events = None,
    ) -> Event:
        """Launches a kernel. The arguments and the grid are as for a call of the Kernel."""
        self._require_own(kernel, Kernel, "kernel")
        launch = kernel._launch_of(arguments, grid, local, offset)
        return self._enqueue(after, lambda submit: submit(lib.pinion_enqueue_launch, *launch.words))

    def write(self, target: Memory, values: ArrayLike, *, after: Events = None) -> Event:
        """Copies values from the host to an Array or an Image, converting as `Array.write` does.

        A contiguous NumPy array of the target's shape and dtype is read in place, so leave it
        unchanged until the event is done. On a GPU, take it from `Device.pinned`, or the call may
        block. If `values` is an Array, this is `copy`.
        """
        self._require_own(target, Memory, "target")
        if isinstance(values, Array) and isinstance(target, Array):
            return self.copy(target, values, after=after)
        return self._transfer(lib.pinion_enqueue_write, target, target._packed(values), after)

    def read(self, source: Memory, out: NDArray[Any], *, after: Events = None) -> Event:
        """Copies an Array or an Image to `out`, which has the values once the event is done.

        `out` is a contiguous NumPy array of the same shape and dtype. On a GPU, take it from
        `Device.pinned`, or the call may block.
        """
        self._require_own(source, Memory, "source")
        source._require_alike(out, "out", is_written=True)
        return self._transfer(lib.pinion_enqueue_read, source, out, after)

    def copy(self, target: Array, source: Array, *, after: Events = None) -> Event:
        """Copies `source` to `target` on the device. They have the same shape and dtype."""
        self._require_own(target, Array, "target")
        self._require_own(source, Array, "source")
        return self._enqueue(after, functools.partial(target._copy_from, source))

    def fill(self, target: Array, value: Any, *, after: Events = None) -> Event:
        """Sets every element of `target` to `value`."""
        self._require_own(target, Array, "target")
        return self._enqueue(after, functools.partial(target._fill, value))

    def replay(self, graph: Graph, *, after: Events = None) -> Event:
        """Runs the commands of a recorded graph."""
        self._require_own(graph, Graph, "graph")
        return self._enqueue(after, graph._replay)

    def marker(self, *, after: Events = None) -> Event:
        """An event that ends with this queue's work so far, and with the events of `after`.

        The queue's later commands start after it, so this also makes one queue wait for another.
        """
        return self._enqueue(after, lambda _: None)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for this queue's work so far, or raises TimeoutError after `timeout` seconds."""
        self.marker().wait(timeout)

    def __repr__(self) -> str:
        return f"<pinion.Queue {'' if self._handle else '(main) '}on {self._session.id}>"
