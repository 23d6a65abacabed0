"""The Netherlands."""

from coatcheck.detect.rules.recognizer import Recognizer, digits, words
from coatcheck.detect.rules.recognizers.common import NOT_PERSONAL

_SIDE_CODES = """LL-DD-DD DD-DD-LL DD-LL-DD LL-DD-LL LL-LL-DD DD-LL-LL DD-LLL-D D-LLL-DD
    LL-DDD-L L-DDD-LL LLL-DD-L L-DD-LLL D-LL-DDD DDD-LL-D""".split()
_PLATE = "|".join(
    code.replace("D", r"\d").replace("L", "[BDFGHJ-NPR-TV-Z]") for code in _SIDE_CODES
)


def _is_typed_plate(value: str) -> bool:
    return len(value.replace("-", "")) == 6 and 2 <= len(digits(value)) <= 4


RECOGNIZERS = (
    # One nine-digit number in eleven passes the check, and a mistyped BSN is still
    # personal, so context alone decides.
    Recognizer(
        "Dutch citizen service number",
        "NATIONAL_ID",
        r"\d(?:[ .\-]?\d){8}|\d{8}|\d{3}[ .\-]\d\d[ .\-]\d{3}",
        context=words(
            """bsn*, burgerservice*, burger service*, sofi*, citizen service,
            persoonsnummer, fiscaal nummer"""
        ),
        unless=NOT_PERSONAL,
        examples=["Mijn BSN is ‹111222333›", "burgerservicenummer ‹1112.22.333›"],
        counterexamples=["KvK 11122233, zonder BSN", "bedrag 111222333"],
    ),
    Recognizer(
        "Dutch VAT number",
        "NATIONAL_ID",
        r"(?i)(?:NL ?)?\d{4}[ .]?\d\d[ .]?\d{3}[ .]?B[ .]?\d\d",
        examples=["btw-id ‹NL004495445B01›"],
    ),
    Recognizer(
        "KvK number of a sole trader",
        "NATIONAL_ID",
        r"(?i:kvk)(?:[ \-]?(?:nummer|nr\.?))?(?: is)?:? ?(?P<value>\d{8})",
        context=words("eenmanszaak, zzp*, freelance*, zelfstandige"),
        examples=["Ik ben zzp'er, KvK-nummer ‹11122233›"],
        counterexamples=["Voorbeeld B.V. | KvK 11122233"],
    ),
    Recognizer(
        "Dutch identity document",
        "NATIONAL_ID",
        r"[A-NP-Z]{2}[A-NP-Z0-9]{6}\d",
        context=words(
            """identiteits*, id kaart*, id bewijs, documentnummer, legitimatie*,
            id card, document number"""
        ),
        examples=["ID-kaart ‹IX4R7K2P9›"],
    ),
    Recognizer(
        "Dutch number plate",
        "VEHICLE",
        _PLATE,
        unless=NOT_PERSONAL,
        examples=["auto ‹GB-123-X›", "‹12-XTR-8›"],
        counterexamples=["model XL-12-34"],
    ),
    Recognizer(
        "Dutch number plate, as typed",
        "VEHICLE",
        r"(?i)[A-Z0-9]{1,3}-?[A-Z0-9]{2,3}-?[A-Z0-9]{1,3}",
        context=["kenteken*"],
        check=_is_typed_plate,
        examples=["kenteken ‹gb123x›"],
    ),
)
