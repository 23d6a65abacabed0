"""The knowledge index's tables."""

STORES = ()
