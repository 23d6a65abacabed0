"""Tells a number or a mailbox that is an organisation's, and so identifies nobody."""

import re

from coatcheck.gate.phones import PhoneKind, phone_kind

_ROLES = frozenset(
    """info information support help helpdesk contact contactus hello hi hallo sales
    billing accounts accounting invoice invoices payments orders order returns refunds
    shipping service services care cs admin administrator root webmaster postmaster
    hostmaster abuse security privacy dpo gdpr legal compliance copyright dmca press
    media pr news newsletter editor editors editorial letters tips marketing partners
    partnerships business careers jobs recruit recruiting recruitment hr team staff
    office reception enquiries enquiry inquiries inquiry questions ask feedback
    complaints claims noreply reply donotreply notifications notification alerts alert
    notify mailer daemon bot system ops devops dev developers api it tech engineering
    oncall bugs report reports spam phishing phish spoof fraud scam scams booking
    bookings reservations reservation tickets ticket events membership members
    admissions registrar library studentaid visit visitors education research donate
    donations volunteer submissions investors ir shop store webshop general unsubscribe
    subscribe subscriptions accessibility safety trust helpline hotline crisis finance
    payroll purchasing procurement communications community moderator klantenservice
    klantcontact vragen vraag receptie secretariaat administratie verkoop inkoop
    facturen factuur bestellingen retour retouren klachten redactie pers communicatie
    vacatures werken sollicitatie solliciteren gemeente balie reserveringen afspraken
    bestuur voorlichting valse fraude meldpunt investor devrel president secretary
    director fg postbus""".split()
)
_ROLE_ENDINGS = tuple(
    """support service services helpdesk servicedesk office team info enquiries
    inquiries relations center centre phishing abuse fraud dienst loket
    administratie""".split()
)
_BESIDE_A_ROLE = frozenset(
    """no do not customer customers client technical data protection public desk email
    mail online web global international cloud account us uk eu nl be kr en de
    ko""".split()
)
_HELPLINES = ("samaritans.org", "samaritans.ie", "113.nl")  # they sign with a name
_LETTERS = re.compile(r"[^\W\d_]+")


def is_of_an_organisation(label: str, value: str) -> bool:
    """By its shape alone."""
    if label == "PHONE":
        return phone_kind(value) is PhoneKind.SERVICE
    return label == "EMAIL" and is_role_address(value)


def is_role_address(value: str) -> bool:
    """Such as `support@` or `customer.service@`."""
    mailbox, _, domain = value.lower().rpartition("@")
    parts = _LETTERS.findall(mailbox.partition("+")[0])
    roles = [part for part in parts if _is_role(part)]
    others = set(parts) - set(roles) - _BESIDE_A_ROLE - set(domain.split("."))
    return (bool(roles) and not others) or domain in _HELPLINES


def _is_role(part: str) -> bool:
    return part in _ROLES or part.endswith(_ROLE_ENDINGS)
