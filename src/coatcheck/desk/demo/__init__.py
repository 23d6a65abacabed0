"""`coatcheck desk demo`: a real desk with invented people, in a temporary folder."""

import json
import secrets
import tempfile
import time
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coatcheck.desk import users
from coatcheck.desk.cases import actions, intake, linking
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting.drafter import Drafter
from coatcheck.desk.drafting.model import Model, RemoteModel
from coatcheck.desk.records import Content, Mail, User
from coatcheck.gate import Gate, Masked
from coatcheck.settings import DeskSettings, ModelSettings, Settings, SourceSettings

_HERE = Path(__file__).parent
_HOUR = 3600
_NO_SAMPLE = "This is a sample. Set desk.model to have a model draft your replies."
_Sample = dict[str, Any]  # a [[case]] of cases.toml


class SampleModel:
    """Gives answers that were written in advance for the invented cases."""

    name = "sample"
    is_sample = True

    def __init__(self, samples: Sequence[_Sample]) -> None:
        self._samples = samples

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        conversation = turns[0].partition('"evidence"')[0]
        for sample in self._samples:
            if sample["order"] in conversation:
                return json.dumps(_sample_answer(sample, json.loads(turns[0])))
        return json.dumps({"reply": _NO_SAMPLE})


def _sample_answer(sample: _Sample, prompt: dict[str, Any]) -> dict[str, Any]:
    first_ids = {item["source"]: item["id"] for item in reversed(prompt["evidence"])}
    verdicts = []
    if crm_id := first_ids.get("CRM"):
        verdicts = [{"id": crm_id, "stance": sample["stance"], "why": sample["why"]}]
    cited = sample.get("cites", first_ids)
    return {
        "topic": sample["topic"],
        "priority": sample["priority"],
        "hypotheses": sample["hypotheses"],
        "evidence": verdicts,
        "citations": [first_ids[name] for name in cited if name in first_ids],
        "reply": sample["draft"].replace("NAME", prompt["customer"]["full_name"]),
    }


def _add_case(desk: Desk, drafter: Drafter, user: User, sample: _Sample) -> None:
    asked_at = time.time() - sample["hours_ago"] * _HOUR
    question = Content(
        sender=sample["sender"],
        name=sample["name"],
        subject=sample["subject"],
        text=sample["text"].strip(),
        at=asked_at,
    )
    arrival = intake.Arrival(sample["order"], sample.get("channel", "email"), question)
    case_id = intake.take(desk, arrival).case_id
    assert case_id is not None
    if "sent" not in sample:
        return
    # An answered case gives the dashboard something to show.
    drafter.draft_next()
    for draft in desk.drafts.all(desk.drafts.c.case_id == case_id):
        desk.drafts.set(draft, at=asked_at)
    text = (sample["sent"] or sample["draft"]).replace("NAME", sample["name"])
    reply = Content(text=text.strip(), at=asked_at + sample["answered_after"] * _HOUR)
    linking.attach(desk, user.id, case_id, Mail(reply), "paste")
    actions.set_status(desk, user, case_id, sample["status"])


def _empty_desk(home: Path, model: ModelSettings | None) -> Desk:
    """It takes nothing from the user's settings but the model."""
    crm = SourceSettings(name="CRM", kind="csv", path=_HERE / "crm.csv")
    desk_settings = DeskSettings(model=model, sources=[crm])
    settings = Settings.model_construct(home=home, desk=desk_settings)
    return Desk(Gate(settings, lasting_tokens=True))


@contextmanager
def demo_desk() -> Iterator[tuple[Desk, Model, str]]:
    """The desk, its model and the password of the user `demo`."""
    content = tomllib.loads((_HERE / "cases.toml").read_text(encoding="utf-8"))
    own_model = Settings().desk.model
    model: Model = SampleModel(content["case"])
    password = secrets.token_urlsafe(9)
    with tempfile.TemporaryDirectory(prefix="coatcheck-demo-") as home:
        desk = _empty_desk(Path(home), own_model)
        user = users.add(desk, "demo", "demo", password, "admin")
        for title, text in content["articles"].items():
            desk.index.put(title, f"# {title}\n\n{text}")
        drafter = Drafter(desk, model)
        answered_first = sorted(content["case"], key=lambda each: "sent" not in each)
        for sample in answered_first:
            _add_case(desk, drafter, user, sample)
        if own_model:
            model = RemoteModel(own_model)
        yield desk, model, password
        desk.database.close()
