"""Names with a regular form. The tagger finds all others."""

from coatcheck.detect.rules.recognizer import Recognizer

_INITIAL = r"(?:[A-Z]|Th|Ph|Chr?|IJ|Tj|Sj)\."
_PARTICLE = "(?:van de[nr]?|van 't|van|de[nr]?|te[nr])"
_COMPANY_FORMS = ("B.V.", "N.V.", "V.O.F.", "C.V.", "S.A.", "U.S.", "V.S.")

RECOGNIZERS = (
    Recognizer(
        "Dutch name with initials",
        "PERSON",
        rf"(?:{_INITIAL}){{2,5}} {_PARTICLE} [A-Z][a-z\x{{DF}}-\x{{17F}}]{{2,24}}",
        check=lambda value: not value.startswith(_COMPANY_FORMS),
        examples=["getekend, ‹Th.IJ. ter Horst›"],
        counterexamples=["Bakkerij B.V. de Korenaar"],
    ),
)
