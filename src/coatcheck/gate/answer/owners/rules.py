"""For each label, whether a value in an answer can be a private person's.

The value's own shape decides where it can. Otherwise its surroundings do.
"""

import re
from collections.abc import Callable

from coatcheck.gate.answer.owners import shapes, words
from coatcheck.gate.answer.owners.surroundings import Owner, Surroundings
from coatcheck.gate.organisations import is_role_address
from coatcheck.gate.phones import PhoneKind, phone_kind

_BEYOND_LIVING_MEMORY = re.compile(r"(?<!\d)(?:1[0-8]\d\d|190\d)(?!\d)")
_ROUTING_DIGITS = 9  # of the number that names an American bank
_ASSIGNMENT = re.compile(r"""(?:_[a-z]{2,6}|[a-z]id) ?={1,3} ?["']?\Z""")
_PREFIX_LENGTH = re.compile(r"/(?!32|128)\d")


def is_private(label: str, value: str, around: Surroundings) -> bool:
    """True for a label without a rule, such as one of the operator's own."""
    rule = _RULES.get(label)
    return rule is None or rule(value, around)


def _phone(value: str, around: Surroundings) -> bool:
    kind = phone_kind(value)
    if kind is PhoneKind.SERVICE:
        return False
    is_fictional = shapes.is_fictional_phone(value)
    if (is_fictional or shapes.is_patterned(value)) and around.is_example:
        return False
    if is_fictional:
        return around.is_called_personal
    if kind is PhoneKind.MOBILE:
        return True
    if around.is_below(words.HELP_LINES):
        return around.is_called_personal
    return _is_a_households(around)


def _address(value: str, around: Surroundings) -> bool:
    is_placeholder = shapes.is_placeholder_street(value)
    if (is_placeholder or shapes.has_counted_house_number(value)) and around.is_example:
        return False
    if is_placeholder or shapes.is_only_a_postcode(value):
        return around.is_called_personal
    if shapes.is_a_flat(value) and not (around.is_sample or around.is_code):
        return True
    return _is_a_households(around)


def _is_a_households(around: Surroundings) -> bool:
    """For what homes and businesses both have. In doubt it is a home's."""
    if around.is_sample or around.is_code:
        return around.is_of_hidden_person
    return around.owner is not Owner.INSTITUTION


def _email(value: str, around: Surroundings) -> bool:
    if is_role_address(value):
        return around.is_possessed
    if shapes.is_placeholder_address(value):
        return around.is_possessed and not around.is_example
    if shapes.has_stock_name(value) and around.is_example:
        return around.is_of_hidden_person
    if around.is_sample and not shapes.is_at_public_mail_service(value):
        return around.is_of_hidden_person
    return True


def _card(value: str, around: Surroundings) -> bool:
    if shapes.is_test_card(value):
        return around.is_possessed and not around.is_example
    is_security_code = len(value) <= 4
    if is_security_code and (around.is_example or value in ("123", "1234")):
        return around.is_of_hidden_person
    return not (shapes.is_patterned(value) and around.is_example)


def _bank_account(value: str, around: Surroundings) -> bool:
    if shapes.is_sample_account(value) and around.is_example:
        return around.is_possessed
    if len(value) == _ROUTING_DIGITS and around.follows(words.ROUTING_NUMBER):
        return around.is_of_hidden_person
    return True


def _national_id(value: str, around: Surroundings) -> bool:
    if shapes.is_sample_national_id(value) and around.is_example:
        return around.is_possessed
    return not (shapes.is_company_number(value) and around.owner is Owner.INSTITUTION)


def _secret(value: str, around: Surroundings) -> bool:
    is_placeholder = shapes.is_placeholder_secret(value)
    if is_placeholder and (around.is_example or shapes.is_key(value)):
        return False
    if shapes.is_issued_key(value):
        return True
    if around.is_secret_asked_for:
        return False
    if is_placeholder:
        return around.is_of_hidden_person or around.follows(words.UNNAMED_OWNER)
    if around.is_sample or (around.is_code and not shapes.is_key(value)):
        return around.is_of_hidden_person
    return True


def _ip_address(value: str, around: Surroundings) -> bool:
    if _PREFIX_LENGTH.match(around.after):  # a whole network
        return False
    if shapes.is_shared_ip(value):
        return around.is_of_hidden_person and not around.is_code
    if around.is_example:
        return around.is_of_hidden_person
    return around.owner is not Owner.INSTITUTION


def _birth_date(value: str, around: Surroundings) -> bool:
    """A date alone identifies nobody, and a model knows those of public people."""
    if _BEYOND_LIVING_MEMORY.search(value):
        return around.is_of_hidden_person
    if around.is_sample or around.is_code:
        return around.is_of_hidden_person
    if around.is_near_hidden_person or around.follows(words.UNNAMED_OWNER):
        return True
    is_numeric = not any(map(str.isalpha, value))
    return is_numeric and around.is_in_nameless_record


def _position(_value: str, around: Surroundings) -> bool:
    return around.is_of_hidden_person or around.follows(words.HOME)


def _user_name(_value: str, around: Surroundings) -> bool:
    """Most are annotations in code, or the accounts of public people."""
    if around.is_code:
        return around.is_possessed
    is_personal = around.follows(words.UNNAMED_OWNER) and not around.is_example
    return is_personal or around.is_of_hidden_person


def _serial(_value: str, around: Surroundings) -> bool:
    """A number that a register gave, to a car, a device or a customer."""
    is_in_code = around.is_example or around.follows(_ASSIGNMENT)
    return around.is_of_hidden_person or not is_in_code


_RULES: dict[str, Callable[[str, Surroundings], bool]] = {
    "ADDRESS": _address,
    "BANK": _bank_account,
    "BIRTH_DATE": _birth_date,
    "CARD": _card,
    "CUSTOMER_ID": _serial,
    "EMAIL": _email,
    "GPS": _position,
    "IP": _ip_address,
    "NATIONAL_ID": _national_id,
    "ONLINE_ID": _serial,
    "PHONE": _phone,
    "SECRET": _secret,
    "USERNAME": _user_name,
    "VEHICLE": _serial,
}
