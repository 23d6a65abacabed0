"""A large input takes memory in proportion to its size, and its scan can be stopped."""

import json
import threading
import tracemalloc

import pytest

from coatcheck.cancellation import cancelled_by
from coatcheck.detect import Detector, read
from coatcheck.detect.blocks import BLOCK
from coatcheck.errors import CancelledError, TooLargeError
from coatcheck.text import MAX_READ_CHARACTERS, refuse_deep
from tests.support.helpers import CARD, hidden

SHAPES = {
    "digits": ("[", "1,", "1]"),
    "floats": ("[", "0.4821, ", "1]"),
    "rows": ("[", "[1,2,3],", "1]"),
    "objects": ("[", '{"name":1,"y":2},', "1]"),
    "under a context word": ('{"size":[', "1,", "1]}"),
    "table": ("id,qty,size\n", "1,2,3\n", ""),
    "escapes": ("", "%41", ""),
    "candidates": ("", "4111 1111 1111 1112, ", ""),
    "prose": ("", "The parcel is late again. ", ""),
}


class SetAfter(threading.Event):
    """Counts as set once it has been asked this many times."""

    def __init__(self, limit):
        super().__init__()
        self.limit = limit
        self.asked = 0

    def is_set(self):
        self.asked += 1
        return self.asked > self.limit


@pytest.fixture(scope="module")
def detector():
    detector = Detector()
    detector.scan("Everything is loaded now.")
    return detector


def text_of(shape, size):
    prefix, unit, suffix = SHAPES[shape]
    return prefix + unit * (size // len(unit)) + suffix


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", SHAPES)
def test_memory_is_a_small_multiple_of_the_size(detector, shape):
    text = text_of(shape, 30_000)
    double = text_of(shape, 60_000)
    growth = peak_memory(lambda: read(double)) - peak_memory(lambda: read(text))
    assert growth < 70 * len(text)


def test_checking_the_depth_copies_nothing():
    value = [[number] for number in range(50_000)]
    assert peak_memory(lambda: refuse_deep(value)) < 10_000


def test_a_value_among_many_numbers_is_found_at_its_place(gate):
    numbers = list(range(100)) * 30
    numbers[2500] = int(CARD.replace(" ", ""))
    text = json.dumps({"rows": json.dumps(numbers, indent=1)})
    assert hidden(gate, text) == [str(numbers[2500])]


def test_a_long_key_over_very_many_values_is_refused():
    text = json.dumps({"ﷺ" * 48: [1] * (MAX_READ_CHARACTERS // 800)}, ensure_ascii=False)
    with pytest.raises(TooLargeError, match="limit"):
        read(text)


@pytest.mark.parametrize("shift", range(0, 16, 3))
def test_words_across_the_edge_of_a_block_are_found_once(detector, shift):
    filler = "." * (BLOCK - shift - 1) + " "
    for sentence, value in [("my diabetes", "diabetes"), ("burgerservicenummer 111222333", "111222333")]:
        text = filler + sentence
        candidates = detector.find(read(text), with_tagger=False)
        assert [text[each.start : each.end] for each in candidates.certain + candidates.guessed] == [value]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_scan_stops_at_the_first_checkpoint_after_it_is_cancelled(detector, shape):
    text = text_of(shape, 20_000)
    with cancelled_by(never := SetAfter(float("inf"))):
        detector.scan(text)
    assert never.asked >= len(text) // 4096
    with cancelled_by(halfway := SetAfter(never.asked // 2)), pytest.raises(CancelledError):
        detector.scan(text)
    assert halfway.asked == halfway.limit + 1


def test_cancelling_holds_only_inside_its_block_and_its_thread(detector):
    found = []
    other = threading.Thread(target=lambda: found.extend(detector.scan(CARD)))
    with cancelled_by(SetAfter(0)):
        other.start()
        other.join()
    assert found == detector.scan(CARD) != []
