from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coatcheck.errors import UpstreamError
from coatcheck.protocols import MAX_BODY, EventReader, Frame
from tests.support.helpers import EMAIL

STREAM = (
    f"\ufeffid: 1\nretry: 250\ndata:\n\n: ping for {EMAIL}\n\nretry: soon\nid: 2\n\n"
    f"event: message\ndata: 한\n:\nnote: {EMAIL}\ndata: 글\n\nretry: 0\n\ndata: cut off"
).encode()
FRAMES = [
    Frame(b"", id=b"1", retry=250),
    Frame(),
    Frame(id=b"2"),
    Frame(),
    Frame("한\n글".encode(), b"message"),
    Frame(retry=0),
]


@given(st.sampled_from([b"\n", b"\r\n", b"\r"]), st.lists(st.integers(0, len(STREAM)), max_size=30))
def test_frames_are_read_alike_however_the_bytes_are_cut(line_end, cuts):
    whole = STREAM.replace(b"\n", line_end)
    reader = EventReader()
    chunks = [whole[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert [frame for chunk in chunks for frame in reader.frames(chunk)] == FRAMES


def test_frames_are_written_as_they_are_read():
    assert list(EventReader().frames(b"".join(frame.encoded() for frame in FRAMES))) == FRAMES


def test_the_limit_is_on_an_event_and_not_on_the_keep_alives_before_it():
    reader = EventReader()
    megabyte = b"x" * (1 << 20) + b"\n"
    for _ in range((MAX_BODY >> 20) + 1):
        assert list(reader.frames(b":" + megabyte)) == [Frame()]
    with pytest.raises(UpstreamError, match="over 32 MB"):
        list(reader.frames((b"data:" + megabyte) * (MAX_BODY >> 20)))
