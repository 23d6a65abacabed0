"""Payment cards and bank accounts."""

import re

from stdnum import iban, luhn
from stdnum.iso7064 import mod_97_10

from coatcheck.detect.rules.recognizer import Recognizer, digits, words
from coatcheck.detect.rules.recognizers.common import CODES, NOT_PERSONAL

CARD_WORDS = words(
    "card*, credit card*, visa, mastercard, amex, maestro, cc, pan, 카드, kaart*, creditcard*, betaalpas*"
)
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35|6\d|9[04])\d{14}|(?:3[47]\d\d|1800|2131)\d{11}|3[0689]\d{12}"
)
_IBAN_LENGTHS = {
    15: "NO", 16: "BE", 18: "NL DK FI FO GL", 19: "SI MK", 20: "AT BA EE KZ LT LU XK", 21: "CH HR LI LV",
    22: "DE GB IE BG BH CR GE ME RS VA", 23: "AE GI IL IQ", 24: "ES SE CZ SK RO AD MD PK SA TN", 25: "PT",
    26: "TR IS", 27: "FR IT GR MC SM", 28: "PL HU CY AL AZ DO LB", 29: "BR EG QA UA", 30: "JO KW MU", 31: "MT",
}  # fmt: skip
_ANY_IBAN = "|".join(
    rf"(?:{'|'.join(countries.split())}) ?\d\d(?:[ .\-]?[A-Z0-9]){{{length - 4}}}"
    for length, countries in _IBAN_LENGTHS.items()
)


def _is_card(value: str) -> bool:
    return _ISSUED.fullmatch(digits(value)) is not None and luhn.is_valid(digits(value))


def _is_iban(value: str) -> bool:
    compact = iban.compact(value)
    return len(digits(value)) > 8 and mod_97_10.is_valid(compact[4:] + compact[:4])


RECOGNIZERS = (
    Recognizer(
        "payment card",
        "CARD",
        r"\d{4}(?:[ .\-]{1,3}\d{4}){3}|\d{4}[ \-]\d{6}[ \-]\d{4,5}|\d{4}(?:\r?\n| )\d{4}(?:\r?\n| )\d{4}"
        r"(?:\r?\n| )\d{4}|\d{12,19}",
        context=CARD_WORDS,
        check=_is_card,
        requires="any",
        unless=(
            *CODES,
            *words(
                "timestamp, snowflake, trace id, event id, message id, transaction id, betalingskenmerk"
            ),
        ),
        examples=[
            "‹4111 1111 1111 1111›",
            "‹378282246310005›로 결제",
            "카드 ‹9410-1234-5678-9012›",
        ],
        counterexamples=["at 1710408413589000008", "tracking 4111111111111111"],
    ),
    Recognizer(
        "payment card, partly starred",
        "CARD",
        r"\d{4}[ \-]?(?:\d{4}|\d\d[*xX]{2}|[*xX]{4})[ \-]?[*xX]{4}[ \-]?\d{4}",
        examples=["‹4111-11**-****-1111›"],
    ),
    Recognizer(
        "card security code",
        "CARD",
        r"(?i)(?:cv[vc]2?|security code|보안 ?코드)(?: code| ?번호)?(?: is|[는은])?[\"':= ]{0,4}(?P<value>\d{3,4})",
        context=words("cvv*, cvc*, security code, 보안 코드"),
        examples=["CVV: ‹737›"],
    ),
    Recognizer(
        "IBAN",
        "BANK",
        f"(?i){_ANY_IBAN}",
        context=words("iban, rekening*, account"),
        check=_is_iban,
        requires="any",
        examples=["‹NL91 ABNA 0417 1643 00› t.n.v.", "‹de89370400440532013000›"],
    ),
    Recognizer(
        "Dutch IBAN by its shape",
        "BANK",
        r"(?i)NL ?\d\d ?[A-Z]{4}(?: ?\d){9,11}",
        examples=["‹NL00 INGB 0001 2345 67›"],
    ),
    Recognizer(
        "bank account",
        "BANK",
        r"\d(?:[ .\-]?\d){6,16}|\d\d-\d\d-\d\d",
        context=words(
            """bank account*, account number, account no, account #, acct, a/c, checking, savings, routing*, aba, ach,
            sort code, wire, direct deposit, rekening*, bankrekening*, giro*, reknr"""
        ),
        check=lambda value: (
            not re.match(
                r"(?:19|20)\d\d-\d\d-\d\d|\d\d?[-.]\d\d?[-.]\d{4}$|\d+\.\d\d$", value
            )
        ),
        unless=NOT_PERSONAL,
        examples=["routing ‹021000021›, checking ‹4401928837›", "sort code ‹20-45-77›"],
        counterexamples=["savings of 120000.50", "op mijn rekening op 12-03-2026"],
    ),
    Recognizer(
        "Korean bank account",
        "BANK",
        r"\d{2,7}(?:[ \-]\d{1,8}){1,4}|\d{10,16}",
        context=words(
            """계좌, 은행, 뱅크, 입금, 송금, 이체, 통장, 예금주, 국민, 신한, 우리, 하나, 농협, 기업, 수협, 신협,
            새마을, 우체국, 씨티, 제일, 카뱅, 케뱅, 토스, 증권, kb, nh, ibk, kookmin, shinhan, woori,
            nonghyup, kakaobank"""
        ),
        check=lambda value: (
            10 <= len(digits(value)) <= 16
            and not re.match(r"20\d\d-\d\d-\d\d|0\d\d?-\d{3,4}-\d{4}$|010\d{8}$", value)
        ),
        unless=NOT_PERSONAL,
        examples=["신한 ‹110-123-456789›로", "‹3333012345678› 카카오뱅크"],
        counterexamples=["입금 2026-03-14 15"],
    ),
)
