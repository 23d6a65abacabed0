from pathlib import Path

import pytest

from coatcheck.desk.drafting import sources
from coatcheck.errors import UpstreamError
from coatcheck.settings.desk import SourceSettings


def looked_up(content):
    Path("crm.csv").write_bytes(content)
    return (
        sources.declared(SourceSettings(name="CRM", kind="csv", path="crm.csv"), "jo@postvak.nl").look_up()[0].content
    )


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("item,email,\nLamp,jo@postvak.nl,\n", {}),
        ('"item", "email"\r\n"Lamp", "jo@postvak.nl"\r\n', {}),
        ("sep=;\nCustomers\n\nitem;email\n;\nLamp;jo@postvak.nl", {}),
        ("item,email,item\nLamp,jo@postvak.nl,Vase,late\n", {"item 3": "Vase", "column 4": "late"}),
    ],
)
def test_a_csv_file_is_read_as_spreadsheets_save_it(text, more):
    assert looked_up(text.encode("utf-8-sig")) == [{"item": "Lamp", "email": "jo@postvak.nl"} | more]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'email,item\njo@postvak.nl,"Lamp\nother@elders.nl,Vase\n', "quotation mark"),
        ("email,이름\n".encode("cp949"), "encoding"),
        ("email,item\n".encode("utf-16"), "encoding"),
        (b"E-mail,item\n", "no column 'email'"),
    ],
)
def test_a_csv_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(UpstreamError, match=cause):
        looked_up(content)
