"""What a failed call of the library raises."""


class Error(RuntimeError):
    """`code` is the PI result."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


class BuildError(Error):
    """`log` is the compiler's whole output."""

    log = ""


class OutOfMemoryError(Error, MemoryError):
    """The device, or its budget, has no room."""
