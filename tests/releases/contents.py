"""All that a user can get out of a data folder, as JSON."""

from pydantic_core import to_jsonable_python

from coatcheck import Gate
from coatcheck.desk.cases import worklist
from coatcheck.privacy import journal
from tests.support.helpers import EMAIL, PHONE

SHELVES = "users cases messages attachments drafts compositions quarantine articles saved_replies".split()


def contents(bench, masked):
    desk, gate = bench.desk, bench.gate
    opaque = gate.settings.model_copy(update={"token_style": "opaque"})
    found = {name: [vars(record) for record in getattr(desk, name).all()] for name in SHELVES} | {
        "files": [desk.attachments.content(each.id) for each in desk.attachments.all()],
        "restored": gate.scope("chat").restore(masked),
        "restored drafts": [desk.scope(bench.case(each.case_id)).restore(each.reply) for each in desk.drafts.all()],
        "request token": Gate(opaque, lasting_tokens=True).scope().mask(EMAIL),
        "cases found": [
            [case.id for case in worklist.cases_for(desk, bench.user(), worklist.Wanted(q=words))]
            for words in ("kettle", "배송", EMAIL)
        ],
        "hits": [
            sorted(hit.text for hit in desk.index.search(words)) for words in ("descale", "주전자", PHONE, "tape")
        ],
        "consent": gate.consent_of(["no@example.com"]),
        "erasures": [line.id for line in journal.read(gate.settings)],
    }
    return to_jsonable_python(found, bytes_mode="hex")
