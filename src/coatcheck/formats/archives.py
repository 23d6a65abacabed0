"""Checks on the ZIP file that a DOCX or an HWPX is, before a parser unpacks it."""

import zipfile
from pathlib import Path

from coatcheck.errors import InputError, TooLargeError
from coatcheck.settings.knowledge import KnowledgeSettings

ENCRYPTED = "Encrypted: it needs a password. Save a copy without one."
_PICTURES = ("word/media/", "BinData/")
_XML_PARTS = (".xml", ".rels")


def check_archive(path: Path, settings: KnowledgeSettings) -> None:
    """`zipfile` never unpacks more than an entry declares, so the declared sizes are a true bound."""
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        pictures = sum(
            each.file_size for each in entries if each.filename.startswith(_PICTURES)
        )
        if (
            max(sum(each.file_size for each in entries) - pictures, pictures / 4)
            > settings.max_file_mb * 1e6
        ):
            raise TooLargeError(
                f"Too large: it unpacks to over {settings.max_file_mb:g} MB. Split it, or raise knowledge.max_file_mb."
            )
        manifest = (
            archive.read("META-INF/manifest.xml")
            if "META-INF/manifest.xml" in archive.namelist()
            else b""
        )
        if (
            any(each.flag_bits & 1 for each in entries)
            or b"encryption-data" in manifest
        ):
            raise InputError(ENCRYPTED)
        if any(
            b"<!ENTITY" in archive.read(each)
            for each in entries
            if each.filename.endswith(_XML_PARTS)
        ):
            raise InputError(
                "Its XML declares entities, which no word processor writes. Save it again."
            )
