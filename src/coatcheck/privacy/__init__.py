"""Erasure, export, backups and key rotation, over the catalogue of stores."""

from coatcheck.privacy.erasure import Preview, Receipt, erase, preview
from coatcheck.privacy.exporting import export

__all__ = ["Preview", "Receipt", "erase", "export", "preview"]
