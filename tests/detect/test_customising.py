import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from stdnum import luhn

from benchmarks.detection.accuracy import SUPPORT, read_examples
from coatcheck import Gate, Recognizer
from coatcheck.errors import BlockedError, SetupError
from tests.support.helpers import CARD, EMAIL, NAME, gate_with, hidden

EMPLOYEE = """
[[recognizers]]
name = "employee number"
label = "EMPLOYEE"
pattern = 'EMP-\\d{6}'
context = ["employee", "사번"]
checksum = "luhn"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_identifier_in_the_settings_file(encoding):
    Path("coatcheck.toml").write_text(EMPLOYEE, encoding=encoding, newline="\r\n")
    gate = Gate()
    assert [each.label for each in gate.scan("사번은 EMP-123455입니다")] == ["EMPLOYEE"]
    assert gate.scan("employee EMP-123456") == []
    assert gate.scan("part EMP-123455") == []


def test_an_identifier_in_python():
    employee = Recognizer("employee number", "EMPLOYEE", r"EMP-\d{6}", check=lambda value: luhn.is_valid(value[4:]))
    assert hidden(Gate(recognizers=[employee]), "EMP-123455 and EMP-123456") == ["EMP-123455"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (EMPLOYEE.replace("EMP-", "(?<=EMP-)"), "RE2"),
        (EMPLOYEE.replace("luhn", "lunh"), "Unknown checksum"),
        ('[policy.labels]\nEMIAL = "block"', "Nothing finds the label EMIAL"),
        ('[policy]\nalow = ["x"]', "policy.alow"),
        ("policy = ", "line 1"),
        ('tagger = "nowhere"', "lacks model.onnx"),
    ],
)
def test_a_setting_that_would_protect_nothing_stops_the_start(settings, cause):
    Path("coatcheck.toml").write_text(settings + "\n", encoding="utf-8")
    with pytest.raises(SetupError, match=cause):
        Gate()


@pytest.mark.parametrize("encoding", ["utf-16", "cp949"])
def test_settings_in_another_encoding_are_refused_by_name(encoding):
    Path("coatcheck.toml").write_text(EMPLOYEE, encoding=encoding)
    with pytest.raises(SetupError, match="UTF-16 or CP949"):
        Gate()


def test_each_label_has_its_own_action():
    scope = gate_with(policy={"labels": {"EMAIL": "allow", "PERSON": "redact", "CARD": "block"}}).scope()
    assert scope.mask(f"I am {NAME}, m.o@postvak.nl") == "I am [hidden], m.o@postvak.nl"
    with pytest.raises(BlockedError, match="CARD") as blocked:
        scope.mask(f"card {CARD}")
    assert CARD not in str(blocked.value)


def test_allow_and_deny_lists():
    gate = gate_with(policy={"allow": ["Help@Shop.nl", "020 624 1111", "*@staff.shop.nl"], "deny": ["Project Heron"]})
    text = f"help@shop.nl, 020-6241111, kim@staff.shop.nl, no.help@shop.nl, {EMAIL} about project heron"
    assert hidden(gate, text) == ["no.help@shop.nl", EMAIL, "project heron"]


def test_another_token_classifier_reads_past_its_own_length_limit(tmp_path):
    words = ["[UNK]", "[CLS]", "[SEP]", "zork", "and"]
    special = [
        {"id": index, "content": words[index], "special": True}
        | dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
        for index in range(3)
    ]
    tokenizer = {
        "version": "1.0",
        "added_tokens": special,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {w: i for i, w in enumerate(words)},
        },
    }
    table = numpy_helper.from_array(
        np.array([[0, 9] if word == "zork" else [9, 0] for word in words], np.float32), "table"
    )
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["logits"])],
        "classifier",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "length"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "length", 2])],
        [table],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), tmp_path / "model.onnx"
    )
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "config.json").write_text(
        json.dumps({"id2label": {"0": "O", "1": "B-PER"}, "max_position_embeddings": 32})
    )
    assert hidden(gate_with(tagger=tmp_path), "한글 and " * 300 + "zork") == ["zork"]


def test_findings_are_the_same_on_several_threads_also_for_several_callers_at_once(gate):
    texts = [example.text for example in read_examples(SUPPORT)]
    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(gate_with(tagger_threads=2).scan, texts)) == list(map(gate.scan, texts))
