"""The type of text that has passed the gate."""


class Masked(str):
    """Text that has passed the gate. Our own model clients accept no other type."""

    __slots__ = ()
