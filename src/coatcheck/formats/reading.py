"""Files to documents. Each format has a module, imported when its first file comes."""

from importlib import import_module
from pathlib import Path

from coatcheck.errors import CoatcheckError, InputError, TooLargeError
from coatcheck.extras import needing
from coatcheck.formats.document import Document
from coatcheck.settings.knowledge import KnowledgeSettings

_READERS = {
    ".md": "markdown", ".markdown": "markdown", ".mdx": "markdown", ".html": "html", ".htm": "html", ".xhtml": "html",
    ".txt": "text", ".text": "text", ".pdf": "pdf", ".docx": "docx", ".hwp": "hwp", ".hwpx": "hwpx",
}  # fmt: skip


def check_file(path: Path, settings: KnowledgeSettings) -> None:
    """Refuses what can be refused without reading the file."""
    if path.suffix.lower() not in _READERS:
        raise InputError(
            "Unsupported kind of file. Save it as Markdown, HTML, text, PDF, DOCX or HWP, or pass --exclude."
        )
    if not path.is_file():
        raise InputError("Not a regular file, or a link to nothing.")
    if path.stat().st_size > settings.max_file_mb * 1e6:
        raise TooLargeError(
            f"Too large: over {settings.max_file_mb:g} MB. Split it, or raise knowledge.max_file_mb."
        )


def read_file(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    check_file(path, settings)
    with needing("knowledge"):
        reader = import_module(f"{__package__}.{_READERS[path.suffix.lower()]}")
    try:
        document: Document = reader.read(path, source, settings)
    except (CoatcheckError, OSError):
        raise
    except RecursionError:
        raise TooLargeError("Nested too deeply to read. Flatten it.") from None
    except Exception as error:  # parsers raise all kinds on a damaged file, and their messages may quote it
        raise InputError(
            f"Broken, or not a real {path.suffix.lower()} file ({type(error).__name__}). Save it again."
        ) from None
    return document
