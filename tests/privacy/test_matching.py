import base64
from urllib.parse import quote

import pytest

from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import is_name
from coatcheck.text import encoded_in
from tests.support.helpers import EMAIL


@pytest.mark.parametrize("separator", "-._()")
def test_a_value_made_of_separators_does_not_stall_the_search(separator):
    """With gaps allowed between its signs, this search would not end."""
    near_miss = separator * 200
    assert Matcher([EMAIL, separator * 100 + "!"]).replaced(f"{near_miss} {EMAIL}", "x") == f"{near_miss} x"


def test_a_long_row_of_words_is_a_name_only_if_all_of_it_is():
    words = "J. van-der o'Neil " * 50_000
    assert (is_name(words), is_name(words + "1")) == (True, False)


def in_base64(text, encoding="utf-8"):
    return base64.b64encode(text.encode(encoding)).decode()


def wrapped(text):
    return base64.encodebytes(text.encode()).decode()


@pytest.mark.parametrize("before", ["", "a ", "for ", "Wij hebben een vraag over de bestelling van gisteren. "])
@pytest.mark.parametrize("written", [EMAIL.upper(), "+31 (0)6-24681357", "김서연", quote(EMAIL)])
@pytest.mark.parametrize(
    "encode",
    [
        in_base64,
        wrapped,
        lambda text: f"https://shop.test/u?d={in_base64(text)}&x=1",
        lambda text: f"Subject: =?utf-8?B?{in_base64(text)}?=",
    ],
)
def test_a_value_leaves_base64_and_the_rest_stays(before, written, encode):
    matcher = Matcher([EMAIL, "06 2468 1357", "김서연"])
    text = f"See {encode(f'{before}{written} and more')} here"
    assert matcher.which_hold(["nothing", {"deep": [text]}]) == [1]
    assert matcher.is_in_bytes(text.encode())
    left = matcher.replaced(text, "X")
    assert next(encoded_in(left)).text == f"{before}X and more"
    assert left.endswith(" here")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"Mail {EMAIL.replace('@', '=40')} today", "Mail X today"),
        (f"Mail {EMAIL[:9]}=\r\n{EMAIL[9:]} today", "Mail X today"),
        ("=EA=B9=80=EC=84=9C=EC=97=B0 =EB=8B=98", "X =EB=8B=98"),
        ("=?utf-8?Q?=EA=B9=80=EC=84=9C=EC=97=B0?=", "=?utf-8?Q?=58?="),
        (in_base64("고객 김서연 님", "cp949"), in_base64("고객 X 님")),
        (in_base64(f"to {EMAIL}", "utf-16"), in_base64("to X")),
        (in_base64(f"not.{EMAIL}"), in_base64(f"not.{EMAIL}")),
    ],
)
def test_a_value_is_found_in_other_encodings(text, left):
    assert Matcher([EMAIL, "김서연"]).replaced(text, "X") == left
