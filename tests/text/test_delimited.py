import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from coatcheck.text import row_at

ROWS = st.lists(st.lists(st.text("ab,\n", max_size=3), min_size=2, max_size=4), min_size=1)


@given(ROWS, st.sampled_from(["\n", "\r\n"]))
def test_cells_are_what_the_csv_module_wrote(rows, line_end):
    written = io.StringIO()
    csv.writer(written, lineterminator=line_end).writerows(rows)
    text = written.getvalue()
    at = 0
    for row in rows:
        cells, at = row_at(text, at, ",")
        assert [text[start:end] for start, end in cells] == row
    assert at == len(text)
