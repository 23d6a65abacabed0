"""Reads a date of birth as people write it in English, Dutch and Korean."""

import re
from datetime import UTC, date, datetime

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTHS, start=1)}
_MONTH_NUMBERS |= {"maa": 3, "mrt": 3, "mei": 5, "okt": 10}
_MONTH = re.compile("|".join(_MONTH_NUMBERS), re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_LAYOUT = re.compile(r"\b(?:dd?[\-/.]mm?|mm?[\-/.]dd?)[\-/.][yj]{2}", re.IGNORECASE)
_SLASHED = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)/\d\d")
_WRITES_THE_DAY_FIRST = re.compile(r"[Gg]eb(?:oren|oorte|\.)|[Vv]erjaardag|£|\bUK\b")
_LONGEST = 60


def read_date(text: str, order: str = "") -> date | None:
    """None unless it is a whole date. `order`, such as "dmy", settles 03/04/1984.

    Without it, slashes are read as in the United States and all else day first.
    """
    if len(text) > _LONGEST:
        return None
    numbers = _NUMBER.findall(text)
    if month := _MONTH.search(text):
        numbers.insert(1, str(_MONTH_NUMBERS[month[0].lower()]))
        orders = ["dmy", "ymd"]
    elif "년" in text:
        orders = ["ymd"]
    elif len(numbers) == 1 or "T" in text:
        orders = [order, "ymd", "dmy", "mdy"]
    else:
        orders = [order, "mdy" if "/" in text else "dmy", "dmy", "mdy", "ymd"]
    dates = (_in_order(numbers, each) for each in filter(None, orders))
    return next(filter(None, dates), None)


def order_in(text: str) -> str:
    """The order of dates that a text shows: by a layout that it names, by a date that
    has only one reading, or by being Dutch or British. Empty if it shows none."""
    if layout := _LAYOUT.search(text):
        return "dmy" if layout[0][0] in "Dd" else "mdy"
    for first, second in _SLASHED.findall(text):
        if max(int(first), int(second)) > 12:
            return "dmy" if int(first) > 12 else "mdy"
    return "dmy" if _WRITES_THE_DAY_FIRST.search(text) else ""


def _in_order(numbers: list[str], order: str) -> date | None:
    if len(numbers) == 1:
        numbers = _split(numbers[0], order)
    if len(numbers) < 3:
        return None
    parts = dict(zip(order, numbers, strict=False))
    if len(parts["y"]) not in (2, 4):
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if 2000 + year <= datetime.now(UTC).year else 1900
    try:
        found = date(year, int(parts["m"]), int(parts["d"]))
    except (ValueError, OverflowError):
        return None
    return found if 1800 < year < 2100 else None


def _split(digits: str, order: str) -> list[str]:
    if len(digits) not in (6, 8):
        return []
    first = len(digits) - 4 if order[0] == "y" else 2
    return [digits[:first], digits[first : first + 2], digits[first + 2 :]]
