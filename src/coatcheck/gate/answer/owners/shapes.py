"""What a value shows by itself: that it is reserved, made up, or an organisation's."""

import ipaddress
import re

from coatcheck.detect import is_stock_password
from coatcheck.gate.answer.owners import words

_DOCUMENTATION_MAIL = re.compile(
    r"[@.](?:example\.(?:com|org|net)|example|test|invalid)$", re.IGNORECASE
)
_DOCUMENTATION_NETWORKS = [
    ipaddress.ip_network(network)
    for network in (
        "192.0.2.0/24",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "2001:db8::/32",
    )
]
_HOME_ROUTER = re.compile(r"192\.168\.\d+\.(?:1|254)|10\.0\.0\.1")
_PUBLIC_RESOLVER = re.compile(
    r"208\.67\.22[02]\.|149\.112\.112\.|94\.140\.1[45]\.|1\.[01]\.[01]\.|4\.2\.2\."
    r"|168\.126\.63\.|2001:4860:|2606:4700:|2620:fe:|1\.2\.3\.4$|5\.6\.7\.8$"
)

_NOT_A_DIGIT = re.compile(r"\D")
_LETTERS = re.compile(r"[^\W\d_]+")
_SIGNS = re.compile(r"[\W_]")
# Counting, one digit over and over, or groups such as 111-22-3333.
_PATTERNED = re.compile(
    r"123456|987654|(\d)\1{5}|12341234|(\d)\2{3}(\d)\3{3}$|^(\d)\4\4(\d)\5+(\d)\6\6"
)
_FICTIONAL_PHONE = re.compile(
    r"1?(?:\d{3})?555\d{4}|1?555\d{7}|1?1234567890?|1?9876543210"
    r"|(?:0|44)(?:7700900|2079460|1632960)\d{3}|(?:0|61)49157\d{4}"
)
_COUNTING = re.compile(
    r"(?:zero\W+|nul\W+)?(?:one\W+two\W+three|[eé][eé]n\W+twee\W+drie)"
    r"|nine\W+eight\W+seven|negen\W+acht\W+zeven"
)
# Payment processors' own: these two patterns, and the list.
_TEST_CARD_SHAPE = re.compile(r"\d{0,6}?(\d\d)\1{3,}\d{0,4}|1234567890\d*|(\d{4})\2{3}")
_TEST_CARDS = frozenset(
    """378282246310005 371449635398431 378734493671000 30569309025904 38520000023237
    3056930009020004 36227206271667 6011000990139424 6011981111111113 3530111333300000
    3566002020360505 5105105105105100 5200828282828210 2223003122003222 5610591081018250
    4000056655665556 4000002500003155 4000002760003184 4917610000000000 5425233430109903
    4532015112830366 4444333322221111 1111222233334444 1234567812345678
    1234123412341234""".split()
)
# The accounts in the IBAN registry's and the banks' own examples.
_SAMPLE_ACCOUNT = re.compile(
    r"ABNA0417164300|370400440532013000|NWBK60161331926819|20041010050500013M02606"
    r"|539007547034|21000418450200051332|X0542811101000000123456|00762011623852957"
    r"|1904300234573201|RABO0300065264|BUKB20201555555555|AIBK93115212345678"
)
_SAMPLE_NATIONAL_IDS = ("078051120", "219099999", "111222333", "999999990")
_COMPANY_NUMBER = re.compile(r"\d{3}-\d\d-\d{5}|\d\d-\d{7}|(?i:NL)?[\d .]{9,12}B ?\d\d")
_PLACEHOLDER_STREET = re.compile(
    r"123 main|(?:any|some|your) ?(?:town|where|city|street)|example|sample|fake"
    r"|voorbeeld|straatnaam|1234 ?ab|○○"
)
_COUNTED_HOUSE_NUMBER = re.compile(r"\b(?:123|456|789|1234|5678|12345)\b")
_POSTCODE = re.compile(r"\d{5}(?:-\d{4})?|\d{4} ?[A-Z]{2}(?: \D{2,40})?")
_FLAT = re.compile(r"\b(?:apt|apartment|flat)\b|\d동 ?\d{1,4}호|아파트|빌라")
_PLACEHOLDER_WORDS = """password passwd pass pwd pw secret wachtwoord geheim example
    sample dummy fake test demo your my the super very top new old strong secure db user
    here change me this it placeholder qwerty letmein hunter admin root correct horse
    battery staple troubador key token abc x""".split()
_PLACEHOLDER_PASSWORD = re.compile(f"(?:{'|'.join(_PLACEHOLDER_WORDS)}){{1,6}}")
_PLACEHOLDER_PIN = re.compile(r"12345?6?7?8?9?|0000+|1111+")
_DISGUISED_LETTER = re.compile(r"(?<=[a-z])[@0134$]{1,2}(?=[a-z])")
_UNDISGUISED = str.maketrans("@0134$", "aoieas")
_PLACEHOLDER_KEY = re.compile(
    r"example|your|placeholder|xxxxx|abcdef|123456|abc123|a1b2c3|^[sr]k_test_"
    r"|ixmjm0nty3odkw"  # the JSON Web Token of every tutorial
)
_ISSUED_KEY = re.compile(
    r"sk-|[sr]k_|whsec_|gh[pousr]_|github_pat_|glpat-|AKIA|ASIA|AIza|ya29\.|xox.-|SG\."
    r"|(?:hf|npm|gsk|shpat|dop_v1|lin_api)_|pypi-|hooks\.slack|eyJ|-----BEGIN"
)
_KEY_MATERIAL = re.compile(r"[\w+/]{16}")
_LONGEST_PASSWORD = 32


def digits_of(value: str) -> str:
    return _NOT_A_DIGIT.sub("", value)


def is_reserved(label: str, value: str) -> bool:
    """For documentation, or the address of every home router."""
    if label == "EMAIL":
        return _DOCUMENTATION_MAIL.search(value) is not None
    address = _ip_address(value) if label == "IP" else None
    if address is None:
        return False
    is_documented = any(address in network for network in _DOCUMENTATION_NETWORKS)
    return is_documented or _HOME_ROUTER.fullmatch(value) is not None


def is_shared_ip(value: str) -> bool:
    """In a private network, which leads to nobody from outside; or a name server's."""
    address = _ip_address(value)
    if address and not address.is_global:
        return True
    if value.endswith((".0", ".255")):  # the ends of a range
        return True
    return _PUBLIC_RESOLVER.match(value) is not None


def _ip_address(value: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(value)
    except ValueError:
        return None


def is_placeholder_address(value: str) -> bool:
    """Such as `john.doe@` or `@yourcompany.com`."""
    mailbox, _, domain = value.lower().rpartition("@")
    name = "".join(_LETTERS.findall(mailbox))
    if words.PLACEHOLDER_MAILBOX.fullmatch(name):
        return True
    if domain in ("email.com", "mail.com"):
        return has_stock_name(value)
    return words.PLACEHOLDER_DOMAIN.search(domain) is not None


def has_stock_name(value: str) -> bool:
    """The names of textbooks, such as `alice@`. Real people have them too."""
    mailbox = value.lower().rpartition("@")[0]
    return words.STOCK_NAMES.issuperset(_LETTERS.findall(mailbox))


def is_at_public_mail_service(value: str) -> bool:
    host = value.lower().rpartition("@")[2].partition(".")[0]
    return host in words.MAIL_SERVICES


def is_patterned(value: str) -> bool:
    """Its digits look made up. Somebody may have them all the same."""
    return _PATTERNED.search(digits_of(value)) is not None


def is_fictional_phone(value: str) -> bool:
    """In a range that is kept for films and examples; or plain counting."""
    if _COUNTING.match(value.lower()):
        return True
    return _FICTIONAL_PHONE.fullmatch(digits_of(value)) is not None


def is_test_card(value: str) -> bool:
    number = digits_of(value)
    if len(number) < 13:
        return False
    return number in _TEST_CARDS or _TEST_CARD_SHAPE.fullmatch(number) is not None


def is_sample_account(value: str) -> bool:
    compact = _SIGNS.sub("", value).upper()
    return is_patterned(value) or _SAMPLE_ACCOUNT.search(compact) is not None


def is_sample_national_id(value: str) -> bool:
    return is_patterned(value) or digits_of(value) in _SAMPLE_NATIONAL_IDS


def is_company_number(value: str) -> bool:
    """A business's tax number. A sole trader has one of the same form."""
    return _COMPANY_NUMBER.fullmatch(value) is not None


def is_placeholder_street(value: str) -> bool:
    return _PLACEHOLDER_STREET.search(value.lower()) is not None


def has_counted_house_number(value: str) -> bool:
    return _COUNTED_HOUSE_NUMBER.search(value) is not None


def is_only_a_postcode(value: str) -> bool:
    return _POSTCODE.fullmatch(value) is not None


def is_a_flat(value: str) -> bool:
    return _FLAT.search(value.lower()) is not None


def is_issued_key(value: str) -> bool:
    """In the form of a service's own keys, which nobody makes up for themselves."""
    return _ISSUED_KEY.match(value) is not None


def is_key(value: str) -> bool:
    return is_issued_key(value) or len(value) >= _LONGEST_PASSWORD


def is_placeholder_secret(value: str) -> bool:
    """Such as `password123` or `sk-your-key-here`."""
    lower = value.lower()
    if value.startswith("-----"):  # a real one is so long that it holds any word
        return _KEY_MATERIAL.search(value) is None
    if is_key(value):
        return _PLACEHOLDER_KEY.search(lower) is not None
    password = lower.rpartition(":")[2]  # a connection string has a user before it
    if _PLACEHOLDER_PIN.fullmatch(password) or _PLACEHOLDER_KEY.match(password):
        return True
    plain = _DISGUISED_LETTER.sub(
        lambda each: each[0].translate(_UNDISGUISED), password
    )
    letters = "".join(_LETTERS.findall(plain))
    return is_stock_password(letters) or bool(_PLACEHOLDER_PASSWORD.fullmatch(letters))
