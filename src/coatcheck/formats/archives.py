"""Checks on the ZIP file that a DOCX or an HWPX is, before a parser unpacks it."""

from pathlib import Path
from zipfile import ZipFile

from coatcheck.errors import InputError, TooLargeError
from coatcheck.formats.document import ENCRYPTED, ReadOptions

_PICTURES = ("word/media/", "BinData/")
_PICTURE_ALLOWANCE = 4  # times the limit, since pictures are not parsed
_XML_PARTS = (".xml", ".rels")
_MANIFEST = "META-INF/manifest.xml"
_ENCRYPTED_FLAG = 1


def check_archive(path: Path, options: ReadOptions) -> None:
    """Raise InputError if it unpacks too large, is encrypted or declares entities."""
    with ZipFile(path) as archive:
        if _unpacked_size(archive) > options.max_bytes:
            raise TooLargeError(
                f"Too large: it unpacks to over {options.max_file_mb:g} MB. "
                "Split it, or raise knowledge.max_file_mb."
            )
        if _is_encrypted(archive):
            raise InputError(ENCRYPTED)
        if _declares_entities(archive):
            raise InputError(
                "Its XML declares entities, which no word processor writes. "
                "Save it again."
            )


def _unpacked_size(archive: ZipFile) -> float:
    """A true bound, since `zipfile` never unpacks more than an entry declares."""
    pictures = 0
    others = 0
    for entry in archive.infolist():
        if entry.filename.startswith(_PICTURES):
            pictures += entry.file_size
        else:
            others += entry.file_size
    return max(others, pictures / _PICTURE_ALLOWANCE)


def _is_encrypted(archive: ZipFile) -> bool:
    has_manifest = _MANIFEST in archive.namelist()
    if has_manifest and b"encryption-data" in archive.read(_MANIFEST):
        return True
    return any(entry.flag_bits & _ENCRYPTED_FLAG for entry in archive.infolist())


def _declares_entities(archive: ZipFile) -> bool:
    parts = (each for each in archive.infolist() if each.filename.endswith(_XML_PARTS))
    return any(b"<!ENTITY" in archive.read(part) for part in parts)
