"""What a failed call of the library raises."""


class Error(RuntimeError):
    """A failure that the library or a driver reports. `code` is PI's result, as in `pinion.pi`."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


class BuildError(Error):
    """A program did not build. `log` is the compiler's whole output."""

    log = ""


class OutOfMemoryError(Error, MemoryError):
    """The device, or its memory budget, has no room for an allocation."""


class KernelError(Error):
    """A check or an `assert` failed in a kernel. The text has its line. The device stays usable."""
