"""What a field's name says about its value: `"last_name": "Page"` holds a name."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.findings import Finding
from coatcheck.detect.rules.recognizer import digits
from coatcheck.detect.rules.recognizers.online import SERIAL, is_somebody
from coatcheck.detect.rules.recognizers.secrets import is_secret

NAME_OF_SOMETHING = "name?"  # a person's, if the record is about a person
NAME_OF_A_THING = "thing"
_GOODS = "goods"  # a field that only goods have

_PEOPLE = (
    "customer|client|user|contact|person|patient|passenger|guest|member|employee|author|owner|recipient|sender|holder|cardholder"
    "|driver|tenant|applicant|beneficiary|payee|payer|buyer|student|parent|spouse|assignee|requester|reporter|subscriber|attendee"
    "|travell?er|klant|contactpersoon|ontvanger|afzender|medewerker|eigenaar|huurder|reiziger"
)
_KEYS = {
    "PERSON": rf"""(?:first|last|given|family|middle|maiden|full|sur|fore|nick|legal|real|billing|shipping
        |{_PEOPLE})\ ?names?(?<!username)(?<!user\ name)
        |[fl]name|name\ on\ card|(?:card|account)\ ?holder|(?:voor|achter|roep|meisjes|klant
        |volledige\ )naam|voornamen|voorletters
        |tussenvoegsel|rekeninghouder|tenaamstelling|contactpersoon|성명|성함|예금주명?|수취인명?|수령인
        |(?:고객|환자|회원|담당자|신청자|주문자|대표자)\ ?(?:명|이름)""",
    NAME_OF_SOMETHING: r"^(?:display\ )?(?:name|naam|이름)",
    NAME_OF_A_THING: r"(?:product|item|artikel|model)\ ?(?:name|naam)|(?:상품|제품|모델|품목)명",
    _GOODS: r"sku|ean|stock|qty|quantity|unit\ price|aantal|voorraad|수량|재고|단가",
    "PHONE": (
        r"(?:phone|telephone|mobile|cell|fax|tel|telefoon|mobiel|gsm)(?:\ ?(?:number|no|nr|num|nummer))?s?|msisdn"
        r"|전화(?:\ ?번호)?|연락처|휴대폰(?:\ ?번호)?|핸드폰"
    ),
    "ADDRESS": r"""(?<!ip\ )(?<!mac\ )(?<!mail\ )(?<!remote\ )(?<!server\ )(?:address|addr)(?:\ ?(?:line)?\ ?\d)?
        |street(?:\ ?(?:name|number|\d))?|^line\ ?[12]
        |house\ ?(?:number|no)|zip(?:\ ?code)?|post(?:al)?\ ?code|straat(?:naam)?|huisnummer
        |(?:woon|factuur|aflever|bezorg)?adres|(?:상세|도로명|배송)?주소|배송지|우편\ ?번호""",
    "BIRTH_DATE": r"dob|birth(?:\ ?(?:date|day))?|born|geboortedatum|geb\ datum|생년월일|생일",
    "NATIONAL_ID": r"""ssn|social\ security(?:\ number)?|bsn|burgerservicenummer|rrn|(?:passport|national\ id
        |tax\ id|drivers?\ licen[sc]e)(?:\ (?:number|no))?
        |paspoort(?:nummer)?|(?:주민(?:등록)?|외국인등록|여권|면허|사업자(?:등록)?)\ ?번호""",
    "BANK": (
        r"iban|bank\ account(?:\ (?:number|no))?|(?:account|routing)\ (?:number|no)|sort\ code|rekeningnummer"
        r"|계좌(?:\ ?번호)?"
    ),
    "CARD": r"(?:card|cc)\ ?(?:number|no|num)|cv[vc]|kaartnummer|카드\ ?번호",
    "SECRET": (
        r"pass(?:word|wd|phrase|code)(?:\ hash)?|pwd|secret|(?:api|secret|private|access)\ ?key"
        r"|(?:access|refresh|auth|api)\ token|pin(?:\ ?code)?|wachtwoord|비밀\ ?번호"
    ),
    "USERNAME": r"user\ ?(?:name|id)|login(?:\ id)?|screen\ name|gebruikersnaam|아이디|닉네임",
    "ONLINE_ID": r"(?:device|advertising|cookie|visitor|session)\ id|idf[av]|gaid|udid|imei",
    "GPS": r"lat|latitude|lon|lng|longitude|위도|경도",
    "VEHICLE": r"(?:licen[sc]e|number)\ plate|plate\ (?:number|no)|vin|kenteken|차량\ ?번호",
    "HEALTH": (
        r"diagnos[ie]s|diagnose|medications?|allerg(?:y|ies|ieën)|medical\ (?:conditions?|history)|medicatie"
        r"|aandoening|진단명?|병명|복용약|처방약"
    ),
    "BELIEF": (
        r"religion|faith|political\ (?:party|affiliation|views?)|religie|geloof(?:sovertuiging)?"
        r"|politieke\ voorkeur|종교|지지\ ?정당"
    ),
    "EMAIL": r"e\ ?mail(?:\ ?(?:address|adres))?s?|이메일",
}
_KEY = re.compile(
    "|".join(
        f"(?P<k{index}>(?:^|(?<=\\ ))(?:{keys})$)"
        for index, keys in enumerate(_KEYS.values())
    ),
    re.VERBOSE,
)
_LABELS = list(_KEYS)
_ABOUT_A_PERSON = re.compile(
    rf"(?:^| )(?:{_PEOPLE}|billing|shipping|profile|people|from|to|cc|고객|회원|담당자)s?(?: info| details)?$"
)
_ONLY_PEOPLE_HAVE = frozenset({"EMAIL", "PHONE", "BIRTH_DATE", "NATIONAL_ID"})
_NO_VALUE = frozenset(
    "null none nil nan n/a na unknown undefined string str text number int integer required optional true false yes no "
    "anonymous guest hidden redacted onbekend geen nvt n.v.t. 없음 미정 해당없음 미상".split()
)
_TEMPLATE = re.compile(r"\$?\{+[\w. ]+\}+|<\w+>|%\S*s")
_INLINE_VALUE = re.compile(
    r"""[:=]>? ?(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([A-Z][a-zà-ÿ]+(?:[ \-][A-Z][a-zà-ÿ]+){0,2})"""
    r"""(?= ?(?:\r?$|[,;&|]| \w+=)))""",
    re.MULTILINE,
)
_ASSIGNMENT = re.compile(r"""[:=]>? ?["'A-Z]""")


def _count_digits(least: int) -> Callable[[str], bool]:
    return lambda value: (
        len(digits(value)) >= least and len(value) <= 48 and value.count(" ") < 9
    )


_PLAUSIBLE: dict[str, Callable[[str], bool]] = {
    "PERSON": lambda value: (
        len(value) <= 200
        and value.count(" ") < 8
        and not (value.isdigit() or _TEMPLATE.fullmatch(value))
    ),
    "PHONE": _count_digits(6),
    "ADDRESS": lambda value: (
        len(value) <= 200
        and not re.search(
            r"://|@|^0x|^[\w.\-]*:\d|^\d+\.\d+\.|^localhost|^[a-z_.]+$", value
        )
    ),
    "BIRTH_DATE": _count_digits(4),
    "NATIONAL_ID": _count_digits(3),
    "BANK": _count_digits(6),
    "CARD": _count_digits(3),
    "SECRET": lambda value: (
        is_secret(value)
        and not (value.count(" ") > 3 and is_ordinary_word(value.split()[0]))
    ),
    "USERNAME": lambda value: (
        is_somebody(value) and " " not in value and not SERIAL.fullmatch(value)
    ),
    "ONLINE_ID": lambda value: (
        len(value) > 5 and " " not in value and len(digits(value)) > 0
    ),
    "GPS": lambda value: re.fullmatch(r"-?\d{1,3}\.\d{2,}", value) is not None,
    "VEHICLE": _count_digits(1),
    "HEALTH": lambda value: len(value) <= 120,
    "BELIEF": lambda value: len(value) <= 60,
    "EMAIL": lambda value: re.fullmatch(r"[^\s@]+@[^\s@]+", value) is not None,
}


def _spaced(key: str) -> str:
    return " ".join(
        re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key[-60:]).lower())
    )


@lru_cache(maxsize=4096)
def label_of(key: str) -> str | None:
    match = _KEY.search(_spaced(key))
    return _LABELS[int(match.lastgroup[1:])] if match and match.lastgroup else None


def label_in_record(key: str, parent: str, siblings: set[str | None]) -> str | None:
    """`siblings` are the labels of the record's other keys."""
    label = label_of(key)
    if label == NAME_OF_SOMETHING:
        if _ABOUT_A_PERSON.search(_spaced(parent)) or siblings & _ONLY_PEOPLE_HAVE:
            return "PERSON"
        return (
            NAME_OF_A_THING
            if _GOODS in siblings and "ADDRESS" not in siblings
            else None
        )
    if label is None and key.lower() in (
        "first",
        "last",
        "given",
        "family",
        "middle",
        "full",
    ):
        return "PERSON" if label_of(parent) in ("PERSON", NAME_OF_SOMETHING) else None
    return None if label == _GOODS else label


def by_key(label: str, text: str, start: int, end: int) -> Iterator[Finding]:
    value = text[start:end].strip()
    if (
        value
        and value.lower() not in _NO_VALUE
        and re.search(r"\w", value)
        and _PLAUSIBLE[label](value)
    ):
        start = text.index(value, start)
        yield Finding(start, start + len(value), label, 0.9, "the name of its field")


def inline_fields(text: str) -> Iterator[Finding]:
    """Fields in text that is not JSON as a whole: logs, YAML, source code."""
    for sign in _ASSIGNMENT.finditer(text):
        key = re.search(
            r"(?:\w+ )?[\w\-]+(?=[\"']? ?$)",
            text[max(sign.start() - 48, 0) : sign.start()],
        )
        label = label_of(key[0]) if key else None
        if (
            label
            and label in _PLAUSIBLE
            and (value := _INLINE_VALUE.match(text, sign.start()))
        ):
            group = value.lastindex or 0
            if group < 3 or label in ("PERSON", "BELIEF"):
                yield from by_key(label, text, *value.span(group))
