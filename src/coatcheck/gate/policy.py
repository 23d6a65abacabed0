"""What happens to each label, and the detector that this calls for."""

from collections.abc import Sequence

from coatcheck.detect import (
    DENIED,
    HIDDEN_LABELS,
    NAME_LABELS,
    SENSITIVE_LABELS,
    STRICT_LABELS,
    Detector,
    Recognizer,
    named_checksum,
)
from coatcheck.errors import SetupError
from coatcheck.settings import Action, PolicySettings, RecognizerSettings, Settings

FILE = "FILE"  # the label of a Base64 file inside a text
# In a tool call, these open only where `calls/rules.py` lets them.
GUARDED_LABELS = frozenset({"SECRET", "CARD", "BANK", "NATIONAL_ID"})


class Detection:
    """The tagger and the recognizers, which any number of policies can share."""

    def __init__(self, settings: Settings, coded: Sequence[Recognizer]) -> None:
        self.declared = settings.recognizers
        self.coded = tuple(coded)
        self.custom = [*map(_declared, self.declared), *coded]
        self.detector = Detector(
            recognizers=self.custom,
            tagger=settings.tagger,
            tagger_threads=settings.tagger_threads,
        )


class Policy:
    def __init__(self, chosen: PolicySettings, detection: Detection) -> None:
        self.detection = detection
        custom = detection.custom
        self.actions = _actions(chosen, custom)
        # Another process cannot make these from the settings.
        self.coded_recognizers = detection.coded
        self.has_custom_recognizers = bool(custom)
        self.denied = tuple(chosen.deny)
        # A label that the operator set is hidden whatever the text says around it.
        by_default = SENSITIVE_LABELS - {label.upper() for label in chosen.labels}
        self.askable = frozenset() if chosen.preset == "strict" else by_default
        self.shows_danger = "HEALTH" in by_default
        self.output = chosen.output
        # The output door takes no value of these labels for public.
        self.chosen_labels = _chosen_labels(chosen, self.actions)
        self.shows_models_names = self.chosen_labels.isdisjoint(NAME_LABELS)
        self.trusted_tools = frozenset(chosen.trusted_tools)
        self.detector = detection.detector.choosing(
            labels={*self._labels_with("token", "redact", "block"), *SENSITIVE_LABELS},
            allow=chosen.allow,
            deny=chosen.deny,
            first=self._labels_with("redact", "block"),
        )

    def readable(
        self, *, has_subject: bool = False, consented: bool = False
    ) -> frozenset[str]:
        """The labels that the detector reports, and that stay readable all the same."""
        if not has_subject:
            return SENSITIVE_LABELS & self._labels_with("allow")
        if consented:
            return SENSITIVE_LABELS & self._labels_with("token", "allow")
        return frozenset()

    def action_on_hidden(self, label: str) -> Action:
        """For a value that is not to stay readable, whatever its label allows."""
        action = self.actions.get(label, "token")
        return "token" if action == "allow" else action

    def _labels_with(self, *actions: Action) -> set[str]:
        return {label for label, action in self.actions.items() if action in actions}


def _actions(chosen: PolicySettings, custom: Sequence[Recognizer]) -> dict[str, Action]:
    on_places: Action = "token" if chosen.preset == "strict" else "allow"
    actions: dict[str, Action] = dict.fromkeys([*HIDDEN_LABELS, DENIED], "token")
    actions |= dict.fromkeys(STRICT_LABELS, on_places)
    actions |= {recognizer.label: "token" for recognizer in custom}
    overrides = {label.upper(): action for label, action in chosen.labels.items()}
    if unknown := sorted(overrides.keys() - actions.keys()):
        raise SetupError(
            f"Nothing finds the label {', '.join(unknown)} in policy.labels. "
            f"Use one of {', '.join(actions)}."
        )
    return actions | overrides


def _chosen_labels(chosen: PolicySettings, actions: dict[str, Action]) -> set[str]:
    named = {label.upper() for label in chosen.labels}
    labels = actions if chosen.preset == "strict" else named
    return {label for label in labels if actions[label] != "allow"}


def _declared(declared: RecognizerSettings) -> Recognizer:
    return Recognizer(
        declared.name,
        declared.label,
        declared.pattern,
        declared.context,
        named_checksum(declared.checksum) if declared.checksum else None,
        declared.requires,
    )
