"""South Korea."""

from operator import mul

from stdnum import ean
from stdnum.kr import rrn

from coatcheck.detect.rules.recognizer import Recognizer, digits, words
from coatcheck.detect.rules.recognizers.common import CODES, NOT_PERSONAL

_BIRTH = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_RESIDENT_WORDS = words(
    """주민, 외국인, 등록 번호, 민번, 신분증, 실명, rrn, frn, arc, resident*, jumin*,
    alien registration"""
)
_REGION = (
    "(?:서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충북|충남|전북|전남|경북|경남"
    "|제주)"
)
_PLATE_SYLLABLE = (
    "[가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자배하허호]"
)
_BUSINESS_WEIGHTS = (1, 3, 7, 1, 3, 7, 1, 3, 5, 1)


def _is_business_number(value: str) -> bool:
    """Tests the check digit, which python-stdnum does not."""
    numbers = [int(digit) for digit in digits(value)]
    total = sum(map(mul, numbers, _BUSINESS_WEIGHTS))
    carry = numbers[8] * 5 // 10
    return "-" in value and (total + carry) % 10 == 0


def _is_resident_number(value: str) -> bool:
    is_korean_barcode = value.startswith("880") and ean.is_valid(value)
    return not is_korean_barcode and rrn.is_valid(value)


RECOGNIZERS = (
    # Numbers issued since October 2020 end in random digits: no checksum may veto one.
    Recognizer(
        "Korean resident or foreigner number",
        "NATIONAL_ID",
        rf"{_BIRTH}(?: ?- ?| )[1-8](?:\d{{6}}|\d{{0,5}}[*xX●]{{1,6}})"
        rf"|{_BIRTH}-[09]\d{{6}}",
        unless=CODES,
        examples=["‹210315-3948271›입니다", "‹900101-1******›"],
        counterexamples=["법인등록번호 110111-1234567"],
    ),
    Recognizer(
        "Korean resident number without a hyphen",
        "NATIONAL_ID",
        rf"{_BIRTH}[1-8]\d{{6}}",
        context=_RESIDENT_WORDS,
        check=_is_resident_number,
        requires="any",
        unless=NOT_PERSONAL,
        examples=["‹9001011234568›", "주민번호 ‹2103153948271›"],
        counterexamples=["바코드 8801011234567"],
    ),
    Recognizer(
        "Korean resident number, mistyped or in part",
        "NATIONAL_ID",
        r"\d{6} ?[\-./] ?\d{6,8}|\d(?:[ \-]?\d){12}|\d{6}-[1-8]|[1-8]\d{6}|\d{6}",
        context=words("주민 번호, 주민 등록 번호, 외국인 등록 번호, 민번, rrn"),
        unless=NOT_PERSONAL,
        examples=["주민번호 뒷자리는 ‹2948271›"],
    ),
    Recognizer(
        "Korean passport",
        "NATIONAL_ID",
        r"[MSROD]\d{3}[A-Z]\d{4}",
        unless=NOT_PERSONAL,
        examples=["‹M482K7193›"],
    ),
    Recognizer(
        "Korean driving licence",
        "NATIONAL_ID",
        rf"(?:(?:1[1-9]|2[0-68])-|{_REGION}[ \-]?)\d\d-\d{{6}}-\d\d",
        unless=NOT_PERSONAL,
        examples=["‹11-19-482716-30›", "‹서울 98-482716-30›"],
    ),
    Recognizer(
        "Korean licence, insurance or customs number",
        "NATIONAL_ID",
        r"(?:\d\d[ \-]?)?\d\d[ \-]?\d{6}[ \-]?\d\d|\d-\d{10}|[Pp]\d{12}",
        context=words("면허, 건강 보험, 보험증, 통관"),
        unless=NOT_PERSONAL,
        examples=["면허번호 ‹111948271630›", "개인통관고유부호 ‹P123456789012›"],
    ),
    Recognizer(
        "Korean business number",
        "NATIONAL_ID",
        r"\d{3}-\d\d-\d{5}|\d{10}",
        context=words("사업자, brn, business registration, business number"),
        check=_is_business_number,
        requires="any",
        unless=NOT_PERSONAL,
        examples=["‹123-45-67891›", "사업자번호 ‹1234567890›"],
    ),
    Recognizer(
        "Korean number plate",
        "VEHICLE",
        rf"(?:{_REGION} ?)?\d{{2,3}} ?{_PLATE_SYLLABLE} ?\d{{4}}[원년개명호]?",
        check=lambda value: value[-1].isdigit(),
        examples=["‹123가 4567› 차량", "‹서울12바3456›"],
        counterexamples=["10조 5000원"],
    ),
)
