import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from coatcheck.text import tables_in, whole_table

ROWS = st.lists(st.lists(st.text("ab,\n", max_size=3), min_size=2, max_size=4), min_size=1)


def rows_of(table, text):
    rows = [[]]
    for (start, end), ends_row in table.cells(text):
        rows[-1].append(text[start:end])
        if ends_row:
            rows.append([])
    return rows[:-1]


@given(ROWS, st.sampled_from(["\n", "\r\n"]))
def test_cells_are_what_the_csv_module_wrote(rows, line_end):
    written = io.StringIO()
    csv.writer(written, lineterminator=line_end).writerows(rows)
    text = written.getvalue()
    header, body = whole_table(text, ",")
    assert rows_of(header, text) + rows_of(body, text) == rows


def test_a_pasted_table_ends_at_a_row_of_another_width():
    text = "See below.\nid;name\n1;Page\n2;Bloom\nThanks\nid,total\n1,2\n"
    (table,) = tables_in(text, "name".__eq__)
    assert rows_of(table, text) == [["1", "Page"], ["2", "Bloom"]]


def test_a_stray_quote_does_not_swallow_the_next_table():
    text = 'id,name\n"see\nid,name\n1,Page\nabove"\n'
    (table,) = tables_in(text, "name".__eq__)
    assert rows_of(table, text) == [["1", "Page"]]
