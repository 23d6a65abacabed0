"""`coatcheck desk demo`: a real desk with invented people, in a folder that is deleted afterwards."""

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
from coatcheck.desk.channels.mail.parsing import Mail
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting.drafter import Drafter
from coatcheck.desk.drafting.model import Model, RemoteModel
from coatcheck.desk.records import Content, User
from coatcheck.gate import Gate, Masked
from coatcheck.settings import Settings
from coatcheck.settings.desk import DeskSettings, SourceSettings

_HERE = Path(__file__).parent
_HOUR = 3600


class SampleModel:
    """Answers written in advance for the invented cases. Its drafts are marked as samples."""

    name, is_sample = "sample", True

    def __init__(self, samples: Sequence[dict[str, Any]]) -> None:
        self._samples = samples

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        prompt = json.loads(turns[0])
        sample = next(
            (
                each
                for each in self._samples
                if each["order"] in turns[0].partition('"evidence"')[0]
            ),
            None,
        )
        if sample is None:
            return json.dumps(
                {
                    "reply": "This is a sample. Set desk.model to have a model draft your replies."
                }
            )
        first = {item["source"]: item["id"] for item in reversed(prompt["evidence"])}
        verdicts = (
            [{"id": first["CRM"], "stance": sample["stance"], "why": sample["why"]}]
            if "CRM" in first
            else []
        )
        answer = {key: sample[key] for key in ("topic", "priority", "hypotheses")}
        answer |= {
            "evidence": verdicts,
            "citations": [
                first[name] for name in sample.get("cites", first) if name in first
            ],
            "reply": sample["draft"].replace("NAME", prompt["customer"]["full_name"]),
        }
        return json.dumps(answer)


def _add_case(desk: Desk, drafter: Drafter, user: User, sample: dict[str, Any]) -> None:
    at = time.time() - sample["hours_ago"] * _HOUR
    content = Content(
        sender=sample["sender"],
        name=sample["name"],
        subject=sample["subject"],
        text=sample["text"].strip(),
        at=at,
    )
    case_id = (
        intake.take(
            desk,
            intake.Arrival(sample["order"], sample.get("channel", "email"), content),
        ).case_id
        or 0
    )
    if "sent" in sample:  # history, so that the dashboard has something to show
        drafter.draft_next()
        for draft in desk.drafts.all(desk.drafts.c.case_id == case_id):
            desk.drafts.set(draft, at=at)
        text = (
            (sample["sent"] or sample["draft"]).replace("NAME", sample["name"]).strip()
        )
        linking.attach(
            desk,
            user.id,
            case_id,
            Mail(Content(text=text, at=at + sample["answered_after"] * _HOUR)),
            "paste",
        )
        actions.set_status(desk, user, case_id, sample["status"])


@contextmanager
def demo_desk() -> Iterator[tuple[Desk, Model, str]]:
    """The desk, its model and the password of the user `demo`."""
    content, own_model = (
        tomllib.loads((_HERE / "cases.toml").read_text(encoding="utf-8")),
        Settings().desk.model,
    )
    settings = DeskSettings(
        model=own_model,
        sources=[SourceSettings(name="CRM", kind="csv", path=_HERE / "crm.csv")],
    )
    with tempfile.TemporaryDirectory(prefix="coatcheck-demo-") as home:
        desk = Desk(
            Gate(
                Settings.model_construct(home=Path(home), desk=settings),
                lasting_tokens=True,
            )
        )
        password, samples = secrets.token_urlsafe(9), SampleModel(content["case"])
        user = users.add(desk, "demo", "demo", password, "admin")
        for title, text in content["articles"].items():
            desk.index.put(title, f"# {title}\n\n{text}")
        for sample in sorted(content["case"], key=lambda each: "sent" not in each):
            _add_case(desk, Drafter(desk, samples), user, sample)
        yield desk, RemoteModel(own_model) if own_model else samples, password
        desk.database.close()
