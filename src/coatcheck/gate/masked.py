"""The type of text that has passed the gate."""


class Masked(str):
    """Text that has passed the gate. A client that accepts only this type has no side door."""

    __slots__ = ()
