"""Files to documents. Each format has a module, imported when its first file comes."""

from importlib import import_module
from pathlib import Path

from coatcheck.errors import CoatcheckError, InputError, TooLargeError
from coatcheck.extras import needing
from coatcheck.formats.document import Document, ReadOptions

# Each of these modules has `read(path, source, options) -> Document`.
_READERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".txt": "text",
    ".text": "text",
    ".pdf": "pdf",
    ".docx": "docx",
    ".hwp": "hwp",
    ".hwpx": "hwpx",
}


def check_file(path: Path, options: ReadOptions) -> None:
    """Raise InputError for what can be refused without reading the file."""
    if path.suffix.lower() not in _READERS:
        raise InputError(
            "Unsupported kind of file. "
            "Save it as Markdown, HTML, text, PDF, DOCX or HWP, or pass --exclude."
        )
    if not path.is_file():
        raise InputError("Not a regular file, or a link to nothing.")
    if path.stat().st_size > options.max_bytes:
        raise TooLargeError(
            f"Too large: over {options.max_file_mb:g} MB. "
            "Split it, or raise knowledge.max_file_mb."
        )


def read_file(path: Path, source: str, options: ReadOptions) -> Document:
    """Read a file as its suffix says, into a document that is named `source`.

    A fault in the file raises InputError, whose message quotes none of its text.
    """
    check_file(path, options)
    suffix = path.suffix.lower()
    with needing("knowledge"):
        reader = import_module(f"{__package__}.{_READERS[suffix]}")
    try:
        document: Document = reader.read(path, source, options)
    except (CoatcheckError, OSError):
        raise
    except RecursionError:
        raise TooLargeError("Nested too deeply to read. Flatten it.") from None
    except Exception as error:  # parsers raise all kinds, and may quote the file
        raise InputError(
            f"Broken, or not a real {suffix} file ({type(error).__name__}). "
            "Save it again."
        ) from None
    return document
