"""Scopes in the database: their keys, their values, and what is sealed under them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
