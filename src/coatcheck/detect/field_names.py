"""What a field's name says about its value: `"last_name": "Page"` holds a name."""

import re
from collections.abc import Iterable
from functools import lru_cache

from coatcheck.cancellation import cancellable

NAME_OF_SOMETHING = "name?"  # a person's, if the record is about a person
NAME_OF_A_THING = "thing"
_GOODS = "goods"  # a field that only goods have
_TELLING_END = 60  # characters at the end of a name that decide its label

_PEOPLE = (
    "customer|client|user|contact|person|patient|passenger|guest|member|employee"
    "|author|owner|recipient|sender|holder|cardholder|driver|tenant|applicant"
    "|beneficiary|payee|payer|buyer|student|parent|spouse|assignee|requester|reporter"
    "|subscriber|attendee|travell?er|klant|contactpersoon|ontvanger|afzender"
    "|medewerker|eigenaar|huurder|reiziger"
)
# How a name ends, once it is in lower case with single spaces between its words.
_KEYS = {
    "PERSON": rf"""
        (?:first|last|given|family|middle|maiden|full|sur|fore|nick|legal|real|billing
          |shipping|{_PEOPLE})\ ?names?(?<!username)(?<!user\ name)
        |[fl]name|name\ on\ card|(?:card|account)\ ?holder
        |(?:voor|achter|roep|meisjes|klant|volledige\ )naam|voornamen|voorletters
        |tussenvoegsel|rekeninghouder|tenaamstelling|contactpersoon
        |성명|성함|예금주명?|수취인명?|수령인
        |(?:고객|환자|회원|담당자|신청자|주문자|대표자)\ ?(?:명|이름)""",
    NAME_OF_SOMETHING: r"^(?:display\ )?(?:name|naam|이름)",
    NAME_OF_A_THING: r"""
        (?:product|item|artikel|model)\ ?(?:name|naam)|(?:상품|제품|모델|품목)명""",
    _GOODS: r"sku|ean|stock|qty|quantity|unit\ price|aantal|voorraad|수량|재고|단가",
    "PHONE": r"""
        (?:phone|telephone|mobile|cell|fax|tel|telefoon|mobiel|gsm)
          (?:\ ?(?:number|no|nr|num|nummer))?s?
        |msisdn|전화(?:\ ?번호)?|연락처|휴대폰(?:\ ?번호)?|핸드폰""",
    "ADDRESS": r"""
        (?<!ip\ )(?<!mac\ )(?<!mail\ )(?<!remote\ )(?<!server\ )
          (?:address|addr)(?:\ ?(?:line)?\ ?\d)?
        |street(?:\ ?(?:name|number|\d))?|^line\ ?[12]
        |house\ ?(?:number|no)|zip(?:\ ?code)?|post(?:al)?\ ?code
        |straat(?:naam)?|huisnummer|(?:woon|factuur|aflever|bezorg)?adres
        |(?:상세|도로명|배송)?주소|배송지|우편\ ?번호""",
    "BIRTH_DATE": r"""
        dob|birth(?:\ ?(?:date|day))?|born|geboortedatum|geb\ datum|생년월일|생일""",
    "NATIONAL_ID": r"""
        ssn|social\ security(?:\ number)?|bsn|burgerservicenummer|rrn
        |(?:passport|national\ id|tax\ id|drivers?\ licen[sc]e)(?:\ (?:number|no))?
        |paspoort(?:nummer)?
        |(?:주민(?:등록)?|외국인등록|여권|면허|사업자(?:등록)?)\ ?번호""",
    "BANK": r"""
        iban|bank\ account(?:\ (?:number|no))?|(?:account|routing)\ (?:number|no)
        |sort\ code|rekeningnummer|계좌(?:\ ?번호)?""",
    "CARD": r"(?:card|cc)\ ?(?:number|no|num)|cv[vc]|kaartnummer|카드\ ?번호",
    "SECRET": r"""
        pass(?:word|wd|phrase|code)(?:\ hash)?|pwd|secret
        |(?:api|secret|private|access)\ ?key|(?:access|refresh|auth|api)\ token
        |pin(?:\ ?code)?|wachtwoord|비밀\ ?번호""",
    "USERNAME": r"""
        user\ ?(?:name|id)|login(?:\ id)?|screen\ name|gebruikersnaam|아이디|닉네임""",
    "ONLINE_ID": r"""
        (?:device|advertising|cookie|visitor|session)\ id|idf[av]|gaid|udid|imei""",
    "GPS": r"lat|latitude|lon|lng|longitude|위도|경도",
    "VEHICLE": r"""
        (?:licen[sc]e|number)\ plate|plate\ (?:number|no)|vin|kenteken|차량\ ?번호""",
    "HEALTH": r"""
        diagnos[ie]s|diagnose|medications?|allerg(?:y|ies|ieën)
        |medical\ (?:conditions?|history)|medicatie|aandoening
        |진단명?|병명|복용약|처방약""",
    "BELIEF": r"""
        religion|faith|political\ (?:party|affiliation|views?)|religie
        |geloof(?:sovertuiging)?|politieke\ voorkeur|종교|지지\ ?정당""",
    "EMAIL": r"e\ ?mail(?:\ ?(?:address|adres))?s?|이메일",
}
_LABELS = list(_KEYS)
_GROUP_FOR_EACH_LABEL = "|".join(f"({keys})" for keys in _KEYS.values())
_KEY = re.compile(rf"(?<![^ ])(?:{_GROUP_FOR_EACH_LABEL})$", re.VERBOSE)
_ABOUT_A_PERSON = re.compile(
    rf"(?:^| )(?:{_PEOPLE}|billing|shipping|profile|people|from|to|cc|고객|회원|담당자)"
    r"s?(?: info| details)?$"
)
_ONLY_PEOPLE_HAVE = frozenset({"EMAIL", "PHONE", "BIRTH_DATE", "NATIONAL_ID"})
_NAME_PARTS = frozenset({"first", "last", "given", "family", "middle", "full"})
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


def label_of(key: str) -> str | None:
    """The label that a field's name gives to its value, whatever stands around it."""
    return _label_of_ending(key[-_TELLING_END:])


def labels_of(keys: Iterable[str]) -> set[str | None]:
    return set(map(label_of, cancellable(keys)))


def label_under(key: str, parent: str) -> str | None:
    """The label of a field in a record that stands under the key `parent`.

    `NAME_OF_SOMETHING` is left for `label_of_name` to decide.
    """
    label = label_of(key)
    if label == _GOODS:
        return None
    is_name_part = key[:_TELLING_END].lower() in _NAME_PARTS
    if is_name_part and label_of(parent) in ("PERSON", NAME_OF_SOMETHING):
        return "PERSON"
    return label


def label_of_name(parent: str, siblings: set[str | None]) -> str | None:
    """The label of a field such as `name`, given the labels of the keys beside it."""
    if siblings & _ONLY_PEOPLE_HAVE:
        return "PERSON"
    if _ABOUT_A_PERSON.search(_spaced(parent[-_TELLING_END:])):
        return "PERSON"
    if _GOODS in siblings and "ADDRESS" not in siblings:
        return NAME_OF_A_THING
    return None


def label_of_column(header: str, siblings: set[str | None]) -> str | None:
    """The label of a table's column, given the labels of the other headers."""
    label = label_under(header, "")
    if label == NAME_OF_SOMETHING:
        return label_of_name("", siblings)
    return label


@lru_cache(maxsize=4096)
def _label_of_ending(ending: str) -> str | None:
    match = _KEY.search(_spaced(ending))
    if match and match.lastindex:
        return _LABELS[match.lastindex - 1]
    return None


def _spaced(key: str) -> str:
    """`lastName` and `LAST_NAME` become `last name`."""
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", key).lower()))
