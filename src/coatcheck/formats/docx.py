"""Word documents, through their HTML."""

from pathlib import Path

import mammoth  # type: ignore[import-untyped,import-not-found,unused-ignore]

from coatcheck.errors import InputError
from coatcheck.formats import html
from coatcheck.formats.archives import check_archive
from coatcheck.formats.document import Document, ReadOptions

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of an encrypted file
_STYLE_MAP = r"""
p[style-name='Title'] => h1:fresh
p[style-name='Code'] => pre:separator('\n')
p[style-name='Source Code'] => pre:separator('\n')
p[style-name='HTML Preformatted'] => pre:separator('\n')
p[style-name='macro'] => pre:separator('\n')
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""


def read(path: Path, source: str, options: ReadOptions) -> Document:
    with path.open("rb") as file:
        if file.read(4) == _OLD_OFFICE:
            raise InputError(
                "Encrypted with a password, or an old .doc file. "
                "Save a copy as plain .docx."
            )
        check_archive(path, options)
        markup = mammoth.convert_to_html(
            file,
            style_map=_STYLE_MAP,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _image: {}),
        ).value
    blocks = html.fragment(markup.replace("↑</a>", "</a>"))  # a footnote's way back
    if not blocks and "<img" in markup:
        raise InputError("Scanned: it holds pictures and no text. Run OCR on it first.")
    return Document(source, blocks, original=markup)
