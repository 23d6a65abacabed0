"""pandas and Arrow tables."""

import json
import subprocess
import sys
from datetime import date

import pandas
import pyarrow
import pytest
from pandas.testing import assert_frame_equal

from coatcheck.bulk import mask_table, redact_table, restore_table
from coatcheck.errors import InputError, NotFoundError
from tests.support.helpers import EMAIL, NAME, PHONE, assert_nothing_planted

COLUMNS = {
    "id": [7, 8],
    "full_name": [NAME, None],
    "bsn": [111222333, 123456782],
    "dob": [date(1984, 3, 12), None],
    "contact": [{"phone": PHONE, "calls": 2}, {"phone": None, "calls": 0}],
    "cc": [[EMAIL], []],
    "total": [12.5, 3.0],
    "paid": [True, False],
}


def assert_masked(text):
    assert_nothing_planted(text)
    assert not any(value in text for value in ("111222333", "1984-03-12"))


def test_a_dataframe_comes_back_with_its_types(gate, scope, small_chunks):
    frame = pandas.DataFrame(COLUMNS, index=pandas.Index([EMAIL, "shop"], name="from"))
    frame["born"] = pandas.to_datetime(["1984-03-12", None])
    frame["phone"] = [31612345678, None]
    frame["email"] = pandas.Categorical([EMAIL, None])
    frame[EMAIL] = pandas.array([1, None], "Int64")
    before = frame.copy()
    hidden = mask_table(frame, gate, scope)
    assert_masked(hidden.to_csv() + str(hidden.attrs))
    assert hidden[["id", "total", "paid"]].dtypes.equals(frame[["id", "total", "paid"]].dtypes)
    assert_frame_equal(restore_table(hidden, scope), before)
    assert_frame_equal(frame, before)


def test_labels_that_repeat_or_have_levels_are_kept(gate):
    index = pandas.MultiIndex.from_tuples([("Page", 1)], names=["last_name", "visit"])
    frame = pandas.DataFrame([["1984-03-12", "1990-11-02", 5]], index=index, columns=["dob", "dob", 0])
    lines = redact_table(frame, gate).to_csv().splitlines()
    assert lines == ["last_name,visit,dob,dob,0", "[hidden],1,[hidden],[hidden],5"]
    assert_frame_equal(redact_table(frame[:0], gate), frame[:0], check_index_type=False)


def test_no_value_stays_behind_in_unused_categories(gate):
    frame = pandas.DataFrame({"by": pandas.Categorical(["shop", EMAIL])})[:1]
    assert list(redact_table(frame, gate)["by"].cat.categories) == ["shop"]
    table = redact_table(pyarrow.Table.from_pandas(frame), gate)
    assert table["by"].chunk(0).dictionary.to_pylist() == ["shop"]


@pytest.mark.parametrize("kind", [pyarrow.table, pyarrow.record_batch])
def test_an_arrow_table_comes_back_with_its_types(gate, scope, kind):
    pairs = pyarrow.array([{"dob": "1984-03-12"}, None], pyarrow.map_(pyarrow.string(), pyarrow.string()))
    table = kind(COLUMNS | {"email": pyarrow.array([EMAIL, None]).dictionary_encode(), "extra": pairs})
    hidden = mask_table(table, gate, scope)
    assert_masked(json.dumps(hidden.to_pylist()))
    assert hidden.select(["id", "total", "paid"]).equals(table.select(["id", "total", "paid"]))
    assert restore_table(hidden, scope).equals(table)
    with pytest.raises(NotFoundError):
        restore_table(hidden, gate.scope())


@pytest.mark.parametrize("table", [[{"a": 1}], pyarrow.table({"scan": [b"\x89PNG"]})])
def test_what_cannot_be_checked_is_refused(gate, table):
    with pytest.raises(InputError):
        redact_table(table, gate)


def test_neither_library_is_needed_for_files():
    program = "import sys; from coatcheck.bulk import mask_files; print({'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
