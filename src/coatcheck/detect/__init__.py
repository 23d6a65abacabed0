"""Text or JSON in, findings out. No I/O but loading its own weights and lists."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
