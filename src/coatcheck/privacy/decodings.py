"""Quick and rough decodings of a text, which show whether a careful one is needed.

An erasure reads every text that is stored, and hardly any has an encoded value.
"""

import binascii
import re
import string
from collections.abc import Iterator

_SMALL = (string.ascii_lowercase + string.digits).encode()
_CAPITALS = string.ascii_uppercase.encode()
_BY_CASE = bytes.maketrans(
    _SMALL + _CAPITALS, b"a" * len(_SMALL) + b"A" * len(_CAPITALS)
)
# In a text translated by case: from a capital inside a word to the end of that word,
# which may be wrapped.
_MIXED_CASE = re.compile(rb"A(?<=aA)(?:[aA+/_\-]++|\r?\n[> ]*+)*+")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_NOT_BASE64 = bytes(set(range(256)).difference(_SMALL + _CAPITALS + b"+/-_"))
_GROUP = 4  # characters of Base64 that decode together
_QUOTED_PRINTABLE = re.compile(rb"=(?:[0-9A-F]{2}|\r?\n)")


def rough_decodings(text: str) -> Iterator[bytes]:
    """Bytes that have what the text says in Base64 or quoted-printable, among noise."""
    data = text.encode("utf-8", "surrogatepass")
    if _QUOTED_PRINTABLE.search(data):
        yield binascii.a2b_qp(data)
    letters = b"".join(_mixed_case_words(data)).translate(_URL_SAFE, _NOT_BASE64)
    if letters:
        letters += b"A" * _GROUP
        for start in range(_GROUP):
            end = len(letters) - (len(letters) - start) % _GROUP
            yield binascii.a2b_base64(letters[start:end])


def _mixed_case_words(data: bytes) -> Iterator[bytes]:
    previous_end = 0
    for match in _MIXED_CASE.finditer(data.translate(_BY_CASE)):
        space = data.rfind(b" ", previous_end, match.start())
        yield data[max(space, previous_end) : match.end()]
        previous_end = match.end()
