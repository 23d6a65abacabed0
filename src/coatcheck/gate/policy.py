"""What happens to each label, and the detector that this calls for."""

from collections.abc import Sequence

from coatcheck.detect import (
    DENIED,
    HIDDEN_LABELS,
    STRICT_LABELS,
    Detector,
    Recognizer,
    named_checksum,
)
from coatcheck.errors import SetupError
from coatcheck.settings import Action, RecognizerSettings, Settings

GUARDED_LABELS = frozenset(
    {"SECRET", "CARD", "BANK", "NATIONAL_ID"}
)  # open only for trusted tools
SENSITIVE_LABELS = frozenset(
    {"HEALTH", "BELIEF"}
)  # for a known subject, only their consent makes these readable


class Policy:
    def __init__(self, settings: Settings, recognizers: Sequence[Recognizer]) -> None:
        chosen = settings.policy
        custom = [*map(_declared, settings.recognizers), *recognizers]
        self.actions: dict[str, Action] = dict.fromkeys(
            [*HIDDEN_LABELS, DENIED], "token"
        )
        self.actions |= dict.fromkeys(
            STRICT_LABELS, "token" if chosen.preset == "strict" else "allow"
        )
        self.actions |= {recognizer.label: "token" for recognizer in custom}
        overrides = {label.upper(): action for label, action in chosen.labels.items()}
        if unknown := sorted(overrides.keys() - self.actions.keys()):
            raise SetupError(
                f"Nothing finds the label {', '.join(unknown)} in policy.labels. Use one of {', '.join(self.actions)}."
            )
        self.actions |= overrides
        self.coded_recognizers = tuple(
            recognizers
        )  # another process cannot make these from the settings
        self.output = chosen.output
        self.trusted_tools = frozenset(chosen.trusted_tools)
        self.detector = Detector(
            labels=[
                label
                for label, action in self.actions.items()
                if action != "allow" or label in SENSITIVE_LABELS
            ],
            recognizers=custom,
            allow=chosen.allow,
            deny=chosen.deny,
            first=[
                label
                for label, action in self.actions.items()
                if action in ("block", "redact")
            ],
            tagger=settings.tagger,
            tagger_threads=settings.tagger_threads,
        )

    def readable(
        self, *, has_subject: bool = False, consented: bool = False
    ) -> frozenset[str]:
        """The labels that the detector reports, and that stay as they are all the same."""
        allowing = (
            (("token", "allow") if consented else ()) if has_subject else ("allow",)
        )
        return frozenset(
            label for label in SENSITIVE_LABELS if self.actions[label] in allowing
        )


def _declared(declared: RecognizerSettings) -> Recognizer:
    check = named_checksum(declared.checksum) if declared.checksum else None
    return Recognizer(
        declared.name,
        declared.label,
        declared.pattern,
        declared.context,
        check,
        declared.requires,
    )
