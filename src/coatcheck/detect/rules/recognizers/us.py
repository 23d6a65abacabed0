"""United States and United Kingdom, and documents that every country has."""

from coatcheck.detect.rules.recognizer import Recognizer, digits, words
from coatcheck.detect.rules.recognizers.common import CODES, NOT_PERSONAL, PASSPORT


def _is_passport_number(value: str) -> bool:
    starts_with_a_word = " " in value and not value[:2].isupper()
    return len(digits(value)) > 1 and not starts_with_a_word


def _is_plate(value: str) -> bool:
    has_letter = any(map(str.isalpha, value))
    return 5 <= len(value) <= 10 and has_letter and bool(digits(value))


RECOGNIZERS = (
    Recognizer(
        "US social security number",
        "NATIONAL_ID",
        r"\d{3}-\d{2}-\d{4}",
        unless=CODES,
        examples=["‹219-09-9999›"],
        counterexamples=["part 219-09-9999"],
    ),
    Recognizer(
        "US social security or tax number",
        "NATIONAL_ID",
        r"\d(?:[ .\-/]?\d){8}",
        context=words(
            "ssn, ss#, social security, social, itin, tin, tax id, taxpayer, ein"
        ),
        unless=NOT_PERSONAL,
        examples=["SSN ‹219099999›"],
    ),
    Recognizer(
        "passport number",
        "NATIONAL_ID",
        r"(?i)[A-Z]{0,2} ?\d{6,9}|[A-Z0-9]{8,9}",
        context=PASSPORT,
        check=_is_passport_number,
        unless=NOT_PERSONAL,
        examples=[
            "passport no. ‹A12345678›",
            "여권번호 ‹M123A4567›입니다",
            "paspoort ‹NP7R2K9L4›",
        ],
        counterexamples=["my passport expired"],
    ),
    Recognizer(
        "driving licence number",
        "NATIONAL_ID",
        r"[A-Z]{0,5}\d(?:[ \-]?\d){5,13}(?:[A-Z][A-Z\d]{4})?",
        context=words(
            """driver's licen*, drivers licen*, driver licen*, driving licen*, dl,
            rijbewijs*"""
        ),
        unless=NOT_PERSONAL,
        examples=["driver's license ‹D123-4567-8901›", "rijbewijsnummer ‹5094962111›"],
    ),
    Recognizer(
        "number plate",
        "VEHICLE",
        r"[A-Z0-9]{1,4}(?:[ \-]?[A-Z0-9]{1,4}){1,2}",
        context=words(
            """plate, plates, license plate, vehicle registration, reg, kenteken*,
            nummerplaat, nummerbord"""
        ),
        check=_is_plate,
        examples=["licence plate ‹7ABC123›", "reg ‹AB12 CDE›"],
    ),
    Recognizer(
        "UK number plate",
        "VEHICLE",
        r"(?i)[A-Z]{2}\d\d ?[A-Z]{3}",
        context=words(
            """registration, reg, plate, car, vehicle, parking, my van, the van, a van,
            our van, his van, her van, your van"""
        ),
        examples=["the car's registration is ‹ab12 cde›"],
    ),
    Recognizer(
        "vehicle identification number",
        "VEHICLE",
        r"[A-HJ-NPR-Z0-9]{13}\d{4}",
        context=words("vin, chassis*, 차대"),
        examples=["VIN ‹1M8GDM9AXKP042788›"],
    ),
)
