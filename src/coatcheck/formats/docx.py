"""Word documents, through their HTML."""

from pathlib import Path

import mammoth  # type: ignore[import-untyped,import-not-found,unused-ignore]

from coatcheck.errors import InputError
from coatcheck.formats import html
from coatcheck.formats.archives import check_archive
from coatcheck.formats.document import Document
from coatcheck.settings.knowledge import KnowledgeSettings

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of an encrypted file
_CODE_STYLES = ("Code", "Source Code", "HTML Preformatted", "macro")
_STYLES = "\n".join(
    ["p[style-name='Title'] => h1:fresh"]
    + [f"p[style-name='{name}'] => pre:separator('\\n')" for name in _CODE_STYLES]
    + [
        f"p[style-name='List {name}'] => {tag} > li:fresh"
        for name, tag in (("Bullet", "ul"), ("Number", "ol"))
    ]
)


def read(path: Path, source: str, settings: KnowledgeSettings) -> Document:
    with path.open("rb") as file:
        if file.read(4) == _OLD_OFFICE:
            raise InputError(
                "Encrypted with a password, or an old .doc file. Save a copy as plain .docx."
            )
        check_archive(path, settings)
        markup = mammoth.convert_to_html(
            file,
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _image: {}),
        ).value
    blocks = html.fragment(markup.replace("↑</a>", "</a>"))
    if not blocks and "<img" in markup:
        raise InputError("Scanned: it holds pictures and no text. Run OCR on it first.")
    return Document(source, blocks, original=markup)
