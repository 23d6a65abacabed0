"""Acronyms, products, eponyms, identifiers and plain words, in the Latin script."""

import re
from typing import NamedTuple

from coatcheck.detect.dictionary import (
    is_made_of_words,
    is_ordinary_word,
    words_of,
)
from coatcheck.detect.findings import Finding
from coatcheck.detect.ordinary.lists import has_known_name, is_foreign_word, is_listed
from coatcheck.detect.reading import Reading

_REACH = 60  # characters on each side of a guess that are read
_VERY_SURE = 0.9
_UNSURE = 0.6
_SHORT_ACRONYM = 4

_INTRODUCED = re.compile(
    r"(?:\b(?:mrs?|ms|miss|dr|prof|dhr|mevr|meneer|mevrouw|heer|herrn?|frau|dear|beste"
    r"|hi|hello|hey|hoi|hallo|thanks|cheers|regards|groet\w{0,3}|name|naam|named|called"
    r"|(?:name|naam|this|dit) is|i'm|i am|ik ben|heet|from|to|cc|by|user|author)"
    r"[\"':,.=]{0,3}\s{0,3}[\"']?|@)\Z"
)
_TITLE = re.compile(r"\b(?:mrs?|ms|dr|dhr|mevr|meneer|mevrouw|dear|name is)\.? \Z")
_ACTS = re.compile(
    r" (?:said|says|asked|asks|told|called|wrote|thinks|wants|agreed|replied|emailed"
    r"|zei|zegt|vroeg|belde|schreef|wil)\b"
)
# German, French and Spanish have many surnames that are words too: "Minister Rühe".
_FOREIGN_ROLE = re.compile(
    r"(?:minister|richter|präsident|kanzler|chef|trainer|anwalt|anwält|sprecher|meister"
    r"|leiter|direktor|professor|doktor|kolleg|mieter|nachbar|patient)(?:e|in)? \Z"
    r"|\b(?:ministre|docteur|maître|juge|collègue|ministr[oa]|doctora?|juez|colega) \Z"
)
_END_OF_A_CONTRACTION = re.compile(r"(?<=[a-z]')(?:t|s|d|ll) (?=\w)")  # "doesn't"
_GERMAN_ROLE_FIRST = re.compile(
    r"[A-Z][\w\-]{2,30}(?:chef|führer|minister|präsident|dekan|sprecher|direktor|leiter"
    r"|sekretär|trainer|gerin|lerin|istin)(?:in)? (?=\w{2,20} [A-Z])"
)
_FOREIGN_ACTS = re.compile(
    r" (?:sagte?|sprach|fragte?|meinte?|schrieb|schreibt|erklärte?|forderte?|betonte?"
    r"|antwortete?|a (?:dit|écrit|appelé|répondu|déclaré)|dijo|escribió|llamó)\b"
)
_FOREIGN_DETERMINER = re.compile(
    r"\b(?:der|die|das|[mdsk]?eine?|unsere?|ihre?|le|la|une?|mon|ma|el|una|mi) \Z"
    r"|(?:ische|liche|ale|de[mrs]|im|vom|zu[mr])n? \Z"
)
_ACRONYM = re.compile(r"[A-Z]{2,6}s?")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]+)*(?:[A-Z][a-z]+|[A-Z]{2,})")
_ENGLISH_ENDINGS = ("tion", "tions", "ment", "ments", "able", "izer", "ancer")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_KEY_OR_CALL = re.compile(r"=|\([\w)]|_[a-z]|`")
_DEFINITION = re.compile(r"(?:def|class|function|func|fn) \w+")
_END_OF_HEREDOC = ("EOF", "EOT", "EOL", "EOS")
_THING = (
    r"(?:word|food|dish|fruit|ingredient|plant|city|country|language|movie|film|novel"
    r"|song|woord|gerecht|stad|taal)"
)
# After "this dish." the next line may be a signature. After "the following", it is not.
_ANNOUNCES_A_THING = re.compile(
    rf"\b(?:(?:following|given|volgende) {_THING}\b[^\n.?!:]{{0,24}}[.?:]"
    rf"|(?:this|dit|deze) {_THING}\b[^\n.?!:]{{0,24}}:)\s{{1,3}}\Z"
)
_ABOUT_A_PERSON = re.compile(r"\b(?:for|from|by|voor|van|door|\w{0,4}na+me?)\W{1,4}\Z")
_FONT = re.compile(r"font(?:-family)?: ['\"]?\Z")
_TAXON = ("idae", "aceae", "iformes")
_RANK = re.compile(r"\b(?:genus|phylum|clade|(?:sub|infra)order|subfamily) \Z")
_UNNAMED = re.compile(r"(?:Person|User|Customer|Speaker|Player|Company)[A-Z]")
_VENDOR = re.compile(r"\b(?:amazon|aws|apache|azure|google|microsoft|ibm|adobe) \Z")
_INSTALLS = re.compile(
    r"\b(?:install(?:ed|ing)?|uninstall|configure|upgrade|deploy|using|powered by) \Z"
)
_ARTICLE = re.compile(r"\b(?:the|an?|een|het) \Z")
_OPENS_A_PLACE = re.compile(r"\b(?:mount|mt\.?|lake|fort|cape|gulf of|isle of) \Z")
_INSTITUTION = re.compile(
    r" (?:museum|institute|foundation|library|huis|instituut|stichting|centrum)\b"
)
_TECHNICAL_NOUN = re.compile(
    r"[ \-](?:v?\d{1,2}\.\d|(?:api|sdk|cli|server|cluster|database|library|framework"
    r"|plugin|package|module|container|image|pipeline|job|build|node|instance|config"
    r"|configuration|app|version|template|topic|script|code|model|table|query|test)s?\b)"
)
_NAMED_AFTER = re.compile(
    r"(?:'s?)?(?:[ \-][a-z]{2,12})?? (?:law(?! firm| office| school| degree)|algorithm"
    r"|theorem|principle|paradox|effect|equation|constant|razor|conjecture|distribution"
    r"|transform|series|sequence|number|coefficient|distance|filter|chain|cipher|code"
    r"|coding|scale|diagram|chart|curve|sampling|correlation|criterion|inequality|rule"
    r"|formula|method|test|triangle|hierarchy|disease|syndrome|lymphoma|matrix|cat"
    r"|equilibrium|hypothesis|machine|tree|index|key exchange|taxonomy|palsy|lemma"
    r"|polynomial|integral|prime|reaction|apparatus|radius|initiali[sz]ation)s?\b"
)
# These name a thing only after a listed eponym, since anybody can have a plan.
_ALSO_NAMED_AFTER = re.compile(
    r"[ \-](?:act|doctrine|plan|line|belt|cloud|limit|cycle|process|engine|cell|model"
    r"|experiment|trophy|cup|award|prize|medal|commission|amendment|maneuver|manoeuvre"
    r"|virus|wave|force|space|set|function|field|particle|comet|telescope)s?\b"
    r"|(?:'s?)? and [a-z]{3,12}(?:'s?)? (?:algorithm|law|theorem|method|rule)s\b"
)
_PART_OF_THE_BODY = re.compile(r"\b(?:loop|circle|bundle|islets|tetralogy) of \Z")
_NAMED_EVENT = re.compile(
    r"\b(?:hurricane|typhoon|cyclone|tropical storm|(?:battle|siege|treaty) of) \Z"
)
_ALSO_OWNED = re.compile(
    r"'s?(?: [a-z]{2,12})? (?:number|code|test|chart|cat|machine|key|tree|reaction)"
)
# Without an article before the name, these may be what somebody does or sends.
_ALSO_DONE = re.compile(
    r"(?: [a-z]{2,12})? (?:number|code|test|chart|filter|index|rule|scale|machine)s?\b"
)
_NAMED_AFTER_IN_DUTCH = re.compile(
    r"\b(?:wet|stelling|ziekte|syndroom|algoritme|principe|schaal|rij|getal) van \Z"
)
_SENTENCE_START = re.compile(r"(?:\A|[.?!:\n])\W{0,3}\Z")
_DUTCH_INFINITIVE = re.compile(r"(?: (?:op|af|aan|mee|terug|uit))? te [a-z]{2,16}en$")
_RUN_ON = re.compile(r" (?:originates?|season|episodes?|lyrics)$")
_OBJECT = re.compile(
    r" (?:mijn?|me|ons|onze|de|het|een|alle|al|alles|dit|dat|deze|die|niet|wat|even)\b"
)


class Guess(NamedTuple):
    """A guessed name with the text on each side, which is in lower case."""

    before: str
    written: str
    after: str
    words: list[str]
    score: float
    is_technical: bool  # the text around it has code or markup

    @classmethod
    def of(cls, finding: Finding, reading: Reading, is_technical: bool) -> "Guess":
        start, end = finding.start, finding.end
        before = reading.lower[max(start - _REACH, 0) : start]
        written = reading.text[start:end]
        after = reading.lower[end : end + _REACH]
        words = words_of(written)
        return cls(before, written, after, words, finding.score, is_technical)

    @property
    def fills_a_field(self) -> bool:
        return self.before.endswith(": ") and self.after[:1] in ("", "\n")

    @property
    def is_treated_as_a_person(self) -> bool:
        if _INTRODUCED.search(self.before[-20:]) or _ACTS.match(self.after):
            return True
        opens_line = not self.before.rpartition("\n")[2].strip(" -")
        return opens_line and not self.after.partition("\n")[0].strip(" .,!\r")


def trimmed(guess: Finding, text: str) -> Finding:
    """Without a verb or a role that the tagger ran on into: "ich bin", "op te halen",
    "Betriebsratschefin"."""
    start, end = guess.start, guess.end
    if role := _GERMAN_ROLE_FIRST.match(text, start, end):
        return guess.at(role.end(), end)
    if text.startswith("bin ", start, end) and text.endswith("ch ", 0, start):
        return guess.at(start + len("bin "), end)
    if contraction := _END_OF_A_CONTRACTION.match(text, start, end):
        return guess.at(contraction.end(), end)
    if _opens_with_an_imperative(text, start, end):
        return guess.at(text.index(" ", start) + 1, end)
    if run_on := _RUN_ON.search(text, start, end):
        return guess.at(start, run_on.start())
    if text.endswith("en", start, end) and text[start].isupper():
        infinitive = _DUTCH_INFINITIVE.search(text, start, end)
        if infinitive:
            return guess.at(start, infinitive.start())
    return guess


def _opens_with_an_imperative(text: str, start: int, end: int) -> bool:
    """In Dutch, before a whole name: "Bel Sanne de Wit"."""
    verb, *name = text[start:end].lower().split(" ")
    if len(name) < 2 or not is_listed(verb, "dutch imperatives"):
        return False
    opens_a_sentence = _SENTENCE_START.search(text[max(start - 8, 0) : start])
    return bool(opens_a_sentence) and has_known_name(name[0])


def is_no_name(guess: Guess) -> bool:
    """Whether the guess is some other word, and nothing treats it as a person."""
    if _is_product(guess) or _is_eponym(guess) or _is_imperative(guess):
        return not _is_spoken_of(guess)
    if _is_in_a_fixed_phrase(guess):
        return not _INTRODUCED.search(guess.before[-20:])
    if guess.before.endswith("--") and guess.written.islower():  # a command's option
        return guess.before[-3:-2].isspace() and "-" in guess.written
    if _is_place(guess) or _is_defined(guess) or _FONT.search(guess.before):
        return True
    if guess.written in _END_OF_HEREDOC or _is_announced_as_a_thing(guess):
        return True
    if _UNNAMED.fullmatch(guess.written) or _is_among_planets(guess):
        return True
    if has_known_name(_HUMP.sub(" ", guess.written)):
        return _is_part_of_a_term(guess) and not guess.is_treated_as_a_person
    if _is_written_as_no_name_is(guess):
        return True
    is_other_word = (
        _is_acronym(guess)
        or _is_identifier(guess)
        or _is_named_thing(guess)
        or _is_used_as_a_thing(guess)
        or _is_plain_word(guess)
        or _is_foreign_word(guess)
    )
    return is_other_word and not guess.is_treated_as_a_person


def is_doubtful(guess: Guess) -> bool:
    """Whether it may be a name here, but is too unsure to be sought elsewhere."""
    if _ACRONYM.fullmatch(guess.written) and not has_known_name(guess.written):
        return True
    if guess.score >= _VERY_SURE:
        return False
    if _ACRONYM.fullmatch(guess.written) or is_listed(guess.words[0], "products"):
        return True
    if guess.score >= _UNSURE or has_known_name(guess.written):
        return False
    return not guess.is_treated_as_a_person


def _is_spoken_of(guess: Guess) -> bool:
    """A product that nobody is named after may stand where a person would."""
    if not has_known_name(guess.written):
        return _TITLE.search(guess.before[-12:]) is not None
    return guess.is_treated_as_a_person


def _is_product(guess: Guess) -> bool:
    if len(guess.words) == 1 and _VENDOR.search(guess.before[-12:]):
        return True
    if not all(is_listed(word, "products") for word in guess.words):
        return False
    if not has_known_name(guess.written):
        return True
    if len(guess.words) > 1:
        return False
    return bool(_TECHNICAL_NOUN.match(guess.after) or _INSTALLS.search(guess.before))


def _is_eponym(guess: Guess) -> bool:
    if not all(is_listed(word, "eponyms") or word == "s" for word in guess.words):
        return False
    if " " in guess.written and has_known_name(guess.words[0]):
        return False  # Charles Murphy
    if _NAMED_AFTER_IN_DUTCH.search(guess.before):
        return True
    if _PART_OF_THE_BODY.search(guess.before):
        return True
    may_be_a_thing = _ARTICLE.search(guess.before) or not has_known_name(guess.written)
    if may_be_a_thing and _ALSO_NAMED_AFTER.match(guess.after):
        return True
    if _ALSO_OWNED.match(guess.after) and has_known_name(guess.written):
        return False
    if not may_be_a_thing and _ALSO_DONE.match(guess.after):
        return False
    return _NAMED_AFTER.match(guess.after) is not None


def _is_in_a_fixed_phrase(guess: Guess) -> bool:
    """A shop or a dish with a name that no private person has: "Beef Wellington"."""
    phrases = [guess.words]
    # In "that lazy Susan", the word before is only a word.
    if guess.before.endswith("-") or not has_known_name(guess.written):
        phrases.append(words_of(guess.before[-16:])[-1:] + guess.words)
        phrases.append(guess.words + words_of(guess.after[:16])[:1])
    if len(guess.words[0]) == 1:  # the letter of a list's item
        phrases += [words[1:] for words in phrases]
    if guess.before.endswith("-") or "-" in guess.written:
        phrases += [[*words[:-1], words[-1].removesuffix("s")] for words in phrases]
    return any(is_listed("_".join(words), "phrases") for words in phrases)


def _is_imperative(guess: Guess) -> bool:
    """In Dutch, where it opens a sentence with a capital, as a name would."""
    verb, *others = guess.words
    if not is_listed(verb, "dutch imperatives"):
        return False
    if not _SENTENCE_START.search(guess.before):
        return False
    if others:
        rest = " ".join(others)
        is_plain = guess.written[1:].islower() and not has_known_name(rest)
        return is_plain and all(map(is_ordinary_word, others))
    return not has_known_name(verb) or _OBJECT.match(guess.after) is not None


def _is_acronym(guess: Guess) -> bool:
    """A longer one that can be pronounced may be a surname in capitals."""
    if guess.fills_a_field or not _ACRONYM.fullmatch(guess.written):
        return False
    vowels = sum(map(guess.written.count, "AEIOUY"))
    return len(guess.written) <= _SHORT_ACRONYM or vowels < 2


def _is_identifier(guess: Guess) -> bool:
    written = guess.written
    if " " in written:
        return False
    if _KEY_OR_CALL.match(guess.after) or _is_a_scrap_of_code(guess):
        return True
    is_joined = "-" in written or _CAMEL_CASE.fullmatch(written)
    return bool(is_joined) and is_made_of_words(written)


def _is_a_scrap_of_code(guess: Guess) -> bool:
    """A weak guess that hangs on to a sign, and lacks a name's capital: `~/.zshrc`."""
    if not guess.is_technical or guess.score >= _UNSURE or guess.written.istitle():
        return False
    return guess.before.endswith(("`", ".", "-", "_", "!", "|"))


def _is_written_as_no_name_is(guess: Guess) -> bool:
    """An identifier of plain words, even under `"name":`, or the name of an anchor."""
    if " " in guess.written:
        return False
    if guess.before.endswith('<a name="'):
        return True
    if not guess.is_technical or not _CAMEL_CASE.fullmatch(guess.written):
        return False
    parts = _HUMP.split(guess.written)
    is_a_surname = len(parts[0]) < 4  # DeWitt, MacLane
    return not is_a_surname and all(map(_is_english, words_of(" ".join(parts))))


def _is_part_of_a_term(guess: Guess) -> bool:
    """A word that is a surname too, in an identifier such as `KingSize`."""
    if guess.score >= _UNSURE or not _CAMEL_CASE.fullmatch(guess.written):
        return False
    return is_made_of_words(guess.written)


def _is_defined(guess: Guess) -> bool:
    """The tagger may take a keyword for a given name: `def fib(n)`."""
    return guess.after.startswith("(") and bool(_DEFINITION.fullmatch(guess.written))


def _is_announced_as_a_thing(guess: Guess) -> bool:
    """The last line of "Translate the following word:", which is no signature."""
    if guess.after.strip(" .\n") or not _ANNOUNCES_A_THING.search(guess.before):
        return False
    if len(guess.words) > 1 and has_known_name(guess.words[0]):
        return False
    return not _ABOUT_A_PERSON.search(guess.before)


def _is_place(guess: Guess) -> bool:
    """Mount Rainier, or Hurricane Andrew. Anna Castle and River Jones may be people."""
    first, last = guess.words[0], guess.words[-1]
    if len(guess.words) < 2:
        if _NAMED_EVENT.search(guess.before):
            return True
        if is_listed(first, "countries and states"):
            return not guess.is_treated_as_a_person
        is_placed = _OPENS_A_PLACE.search(guess.before) is not None
        return is_placed and not has_known_name(first)
    if guess.is_treated_as_a_person:
        return False
    if first == "mount":
        return True
    if _ARTICLE.search(guess.before) and _INSTITUTION.match(guess.after):
        return True
    return is_listed(last, "places and things") and not has_known_name(last)


def _is_among_planets(guess: Guess) -> bool:
    if not is_listed(guess.written.lower(), "planets"):
        return False
    if guess.is_treated_as_a_person:
        return False
    beside = set(words_of(f"{guess.before} {guess.after}")) - {*guess.words}
    return sum(is_listed(word, "planets") for word in beside) > 1


def _is_named_thing(guess: Guess) -> bool:
    """A family of animals, or a sequence or a theorem that no list has."""
    if len(guess.words) > 1:
        return False
    if guess.written.endswith(_TAXON) or _RANK.search(guess.before[-16:]):
        return True
    return guess.after.startswith(" ") and _NAMED_AFTER.match(guess.after) is not None


def _is_used_as_a_thing(guess: Guess) -> bool:
    if len(guess.words) > 1:
        return False
    if _TECHNICAL_NOUN.match(guess.after) or _INSTALLS.search(guess.before):
        return True
    return guess.is_technical and _ARTICLE.search(guess.before) is not None


def _is_plain_word(guess: Guess) -> bool:
    if guess.fills_a_field:
        return False
    if guess.is_technical:
        return all(map(_is_english, guess.words))
    return guess.score < _UNSURE and all(map(is_ordinary_word, guess.words))


def _is_english(word: str) -> bool:
    return is_ordinary_word(word) or word.endswith(_ENGLISH_ENDINGS)


def _is_foreign_word(guess: Guess) -> bool:
    """Common German, French or Spanish, with more of that beside it."""
    if not all(is_foreign_word(word) or is_ordinary_word(word) for word in guess.words):
        return False
    if guess.written.istitle() and _is_a_foreign_surname(guess):
        return False
    beside = words_of(f"{guess.before} {guess.after}")
    near = [word for word in beside + guess.words if is_foreign_word(word)]
    return sum(not is_ordinary_word(word) for word in near) > 1


def _is_a_foreign_surname(guess: Guess) -> bool:
    if _FOREIGN_ROLE.search(guess.before[-20:]):
        return not guess.written.endswith("s")  # "der Präsident Russlands"
    if guess.score < _VERY_SURE:  # countries speak too
        return False
    is_a_noun = _FOREIGN_DETERMINER.search(guess.before[-10:]) is not None
    return not is_a_noun and _FOREIGN_ACTS.match(guess.after) is not None
