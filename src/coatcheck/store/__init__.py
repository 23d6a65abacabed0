"""The database, its migrations and keys, the audit trail and the stores' catalogue."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
