import pytest

from coatcheck.privacy.matching import Matcher
from coatcheck.privacy.person import is_name
from tests.detect.test_linear_time import search
from tests.support.helpers import EMAIL


@pytest.mark.parametrize("separator", "-._()")
def test_a_value_made_of_separators_does_not_stall_the_search(separator):
    """With gaps allowed between its signs, this search would not end."""
    near_miss = separator * 200
    assert Matcher([EMAIL, separator * 100 + "!"]).replaced(f"{near_miss} {EMAIL}", "x") == f"{near_miss} x"


def test_a_long_row_of_words_is_a_name_only_if_all_of_it_is():
    words = "J. van-der o'Neil " * 50_000
    assert (is_name(words), is_name(words + "1")) == (True, False)


@pytest.mark.parametrize("package", ["coatcheck.privacy", "coatcheck.store", "coatcheck.vault"])
def test_every_pattern_is_linear(package):
    """The search cannot try a Matcher's pattern, which is made of values. The first test above does."""
    assert search(package).keys() <= {"privacy.matching.Matcher"}
