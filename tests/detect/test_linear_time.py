"""No text makes the work grow faster than its length. Each search runs in a process that can be killed."""

import json
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import coatcheck
from coatcheck.detect.rules.recognizers import BUILT_IN
from tests.support.helpers import COATCHECK

PARTS = [part.name for part in pkgutil.iter_modules(coatcheck.__path__) if part.name not in ("__main__", "litellm")]
# The patterns that the search may name, and why they do no harm.
HARMLESS = {
    "desk.cases.triage._topic": "is a choice of literal words",
    "desk.drafting.evaluation._any_spelling_of": "is a choice of literal values",
    "desk.learning.codes._pattern": "is tried as the patterns that it makes",
    "desk.learning.signature_lines._pattern": "is tried as the patterns that it makes",
    "desk.salutations._fits_a_signature": "sees 80 characters at most",
    "detect.figures.vocabulary.Words": "is a choice of literal words",
    "detect.figures.vocabulary.wording_of": "has only bounded repeats",
    "detect.terms.languages._Terms": "sees one sentence, of 400 characters at most",
    "detect.terms.convictions._statement": "is tried as _STATEMENTS",
    "detect.structure.margins._AT_LINE_START": "is tried as the list that it makes",
    "formats.site_syntax._unindented": "starts at a line break, and is literal",
    "gate.answer.cues._FIELD_NAME": "sees 100 characters at most",
    "gate.answer.owners.words._any_of": "is tried as the patterns that it makes",
    "gate.calls.directions.pattern_of_name": "is a literal name between two bounded look-arounds",
    "gate.commands.spelling.refusing": "is a choice of single characters and literals",
    "gate.json_reader._BETWEEN": "is only ever matched at one place",
    "gate.particles._pattern": "sees 12 characters at most",
    "gate.request.address_parts._LAYOUTS": "sees 120 characters at most",
    "gate.request.mentions._words": "is tried as the patterns that it makes",
    "privacy.matching.Matcher": "is made of literal characters and bounded gaps",
    "privacy.names.masked_spellings": "is a choice of literal values",
    "privacy.names._pattern_of_parts": "is a choice of literal names",
    "protocols.schema._WORD": "is only ever matched at the start",
    "settings.variables._SERVICE_LINK": "sees only the names of the operator's variables",
    "text.folding._WINDOWS_PATH": "sees 120 characters at most",
    "text.delimited._compile_cell": "is tried as _CELLS",
    "text.json_syntax._items": "is tried as _ITEMS",
}

# A prefix, a unit to repeat and a suffix, for the loops around the patterns.
SHAPES = [
    *(("", unit, "") for unit in 'a1A가\n"['),
    *(("", unit, "") for unit in ["1 ", "a.", "a@", "a-", "%41", "\\n", "x='", "é\u0301"]),
    ("", "4111 1111 1111 1112, ", "card"),
    ("", "phone ", "5550134"),
    ("", "a dot ", "com"),
    ("", "Priya Raman ", ""),
    ("", "I have tendinitis ", ""),
    ("", "Who was Albert Einstein? ", ""),
    ("", "Jerome Powell cut rates by half a point as inflation fell again, ", ""),
    ("", "发件人：王大力", ""),
    ("", "Иван Петров ", ""),
    *(("", unit, "") for unit in ["田中様", "我叫王", "東京都港区1", "Herr Anna ich bin ", "hi\nanna\n4821\n"]),
    ("Anna ", "1.", " Bloom"),
    ("@", "Abable", "!"),
    ("-----BEGIN PRIVATE KEY-----", "\nA: b", ""),
    ("", 'name,email\nx","\n', ""),
    ("name,email\n", "a,b\n", ""),
    *(("", unit, "") for unit in ["name,email\n", "dob|x\n", "dob  ssn\n", "dob\n", "dob: ", "dob:\n- ", "1\tdob\n"]),
    *(("", unit, "") for unit in ["+dob,a\n-", "<tr><td>dob</td>", "<dob>1</dob>", "INTO t(dob) VALUES(", "['dob'],"]),
    *(("", unit, "") for unit in ["0  a\nName: dob, dtype: str\n", "  a\ndob  \n", "||dob||a||\n", "dob, a\n\n"]),
    ("", ".. list-table::\n * - dob\n", ""),
    (".. list-table::\n * - dob\n * - a", "\n     b", ""),
    ("password is ", "ab'cd", " "),
    ("", "dob ssn ", "\n-- --\n1 2"),
    ("", "What is your PIN?\n", ""),
    ("", "Anna Jansen,1\nPriya Raman,2\n", ""),
    ('{"columns":["dob"],"rows":[', "[1984],", "[1]]}"),
    ("", "name,", "email\na,b\n"),
    ("[", '{"name":"a"},', "1]"),
    ("{", '"name":"a",', '"email":1}'),
    ('{"phone":[', "5550134,", "1]}"),
    ('["', "\\n", '"]'),
    ("", "[]", ""),
    ("", "call 415-555-\n", "0143"),
    ("", "bWFyaXRAcG9zdHZhay5ubA== ", ""),
    ("", "bWFyaXRAcG9zdHZhay5ubCwg\n", ""),
    ("", "=C3=AB=\n", ""),
    ("", "I was convicted and am gay ", ""),
    ("", "Anna Bloom has had a long line that is\n", "diabetes"),
]


def search(*arguments, given=""):
    command = [sys.executable, str(Path(__file__).with_name("slow_inputs.py")), *arguments]
    done = subprocess.run(command, input=given.encode(), stdout=subprocess.PIPE, check=True, timeout=900)
    return json.loads(done.stdout)


@pytest.mark.parametrize("part", PARTS)
def test_every_pattern_is_linear(part):
    found = search(f"coatcheck.{part}")
    assert {name: problem for name, problem in found.items() if name not in HARMLESS} == {}


def test_the_guardrail_has_no_pattern():
    """The search cannot import it without LiteLLM."""
    sources = [path.read_text("utf-8") for path in Path(coatcheck.__path__[0], "litellm").glob("*.py")]
    assert sources
    assert [source for source in sources if re.search(r"^(import|from) re\b", source, re.MULTILINE)] == []


def test_the_search_finds_slow_patterns_wherever_they_stand(tmp_path, monkeypatch):
    (tmp_path / "specimen.py").write_text(
        r"""
import re

EXPONENTIAL = re.compile(r"(?:\([^()]{0,24}\)|[\W_]|account|and|or|en|of|to|naar)*")
QUADRATIC = {"end": re.compile(r"(?:'s)?[\W\d_]*$")}
ANCHORED = re.compile(r"[^\s@]+@[^\s@]+")
LINEAR = re.compile(r"\d(?:[ .\-]?\d){4,}")

def use(text):
    return EXPONENTIAL.fullmatch(text), QUADRATIC["end"].search(text), ANCHORED.fullmatch(text), LINEAR.sub("", text)

def inline(text):
    return re.search(rb"[^\s@]+@[^\s@]+", text)

def built(text, word):
    return re.search(f"{word}+$", text)
""",
        "utf-8",
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    found = search("specimen")
    assert set(found) == {"specimen.EXPONENTIAL", "specimen.QUADRATIC", "specimen.inline", "specimen.built"}


def test_whole_scans_are_linear():
    examples = [re.sub("[‹›]", "", recognizer.examples[0]) for recognizer in BUILT_IN]
    joined = ["".join(examples[first : first + 4]) for first in range(0, len(examples), 4)]
    cut_off = [" ".join(each[:-2] for each in examples[first : first + 4]) for first in range(0, len(examples), 4)]
    pumps = SHAPES + [("", unit, "") for unit in joined + cut_off]
    assert search("scan", given=json.dumps(pumps)) == []


def test_checking_and_restoring_are_linear():
    units = ["@@", "@@ ", "@@.", "](@@", "{", "<", " ", "Van ", "a 1 ", "x", "가", "a.nl/@@", "password "]
    pumps = [("", unit, "") for unit in units] + [
        ("![x](https://elders.nl/", "a @@ ", ")"),
        ("[", '"@@",', "1]"),
        ("[", "4111111111111111,", "1]"),
        ('["', "\\n@@", '"]'),
        ("[", "1", "]"),
        ("", "[", ""),
        ("", "a@elders.nl ", ""),
    ]
    assert search("answer", given=json.dumps(pumps)) == []


def test_brackets_between_two_numbers_do_not_stall_the_scan():
    text = "Phone 5550134 " + "()" * 38 + " x 5550199"  # backtracking would take days
    done = subprocess.run([*COATCHECK, "scan", "--show"], input=text, capture_output=True, text=True, timeout=120)
    assert "5550134" in done.stdout
