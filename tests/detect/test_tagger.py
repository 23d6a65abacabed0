"""The built-in tagger by itself, without the rules around it. Every person here is invented."""

import numpy as np
import pytest

from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.tagger import models
from coatcheck.detect.tagger.features import describe
from coatcheck.detect.tagger.lexicon import built_in_lexicon
from coatcheck.detect.tagger.spans import tag
from coatcheck.detect.tagger.units import cut
from tests.support.marked import marked_values, unmarked


def tagged(text, *labels):
    findings = tag(models.load(None, 1), text).findings
    return [text[each.start : each.end] for each in findings if each.label in labels]


def test_katakana_goes_by_word_and_the_rest_of_japanese_by_character():
    text = "マリー・ルノーさんは佐々木"
    units = cut(text)
    pieces = [text[start:end] for start, end in zip(units.starts, units.ends, strict=True)]
    assert pieces == ["マリー", "・", "ルノー", "さ", "ん", "は", "佐", "々", "木"]


@pytest.mark.parametrize("text", ["김서연 고객님", "请联系王建国", "Bram belt"])
def test_a_text_is_described_alike_between_others(text):
    """Training describes many texts at once, with a space between them."""
    alone = describe(cut(text), built_in_lexicon())
    between = describe(cut(f"가 {text} 中"), built_in_lexicon())
    for expected, found in zip(alone, between, strict=True):
        assert np.array_equal(expected, found[1:-1])


@pytest.mark.parametrize(
    "marked",
    [
        "Das Paket hat gestern ‹Annegret Wiesinger› beim Hausmeister abgeholt.",
        "Den Vertrag prüft ‹Kowalczyk› erst nach der Besprechung.",
        "Le colis a été remis à ‹Maëlle Charpentier› devant la mairie.",
        "El paquete lo firmó ‹Rocío Valverde Ibáñez› en la portería.",
        "昨日の会議には‹長谷川美咲›と‹マイケル・ブラウン›が遅れて来た。",
        "这份合同昨天已经由‹赵晓峰›交给财务了。",
        "這份合約昨天已經由‹陳雅婷›交給財務了。",
        "hi\nmy card got blocked\n‹lakshmi narayanan›\nok thanks",
        "hello\ni want to change my seat\n‹chidinma okafor›\nyes",
        "‹Bram Verhoeven› 75",
    ],
)
def test_a_name_is_found_with_no_title_or_greeting(marked):
    assert tagged(unmarked(marked), "PERSON", "ADDRESS") == marked_values(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Bringen Sie den Schrank bitte zum ‹Lerchenweg 12, 34117 Kassel›.",
        "Le technicien passera au ‹8 impasse des Tilleuls, 44100 Nantes›.",
        "El técnico irá a la ‹Calle del Olmo 27, 41003 Sevilla›.",
        "明日‹大阪府吹田市江坂町2丁目14-6›に伺います。",
        "师傅明天去‹杭州市西湖区文三路218号›维修。",
    ],
)
def test_an_address_is_found(marked):
    assert tagged(unmarked(marked), "PERSON", "ADDRESS") == marked_values(marked)


@pytest.mark.parametrize(
    "text",
    [
        "Lid sinds maart",
        "Die Heizung im Keller macht seit Dienstag Geräusche.",
        "Pourquoi mon remboursement prend-il autant de temps ?",
        "Necesito cambiar la contraseña del portal.",
        "プリンターの設定を変更する方法を教えてください。",
        "请问高铁票可以提前几天预订?",
        "hai\nokay\nnothing else\nthank u",
    ],
)
def test_ordinary_words_are_left(text):
    assert tagged(text, "PERSON", "ADDRESS") == []


def test_a_name_in_han_characters_is_no_ordinary_word():
    assert is_ordinary_word("会議")
    assert not is_ordinary_word("長谷川")


@pytest.mark.parametrize("topic", ["도로명은", "주소는", "새 배송지는"])
@pytest.mark.parametrize("before", ["", "주소를 바꿔 주세요. "])
def test_the_word_that_announces_a_korean_address_stays(gate, before, topic):
    redacted = gate.redact(f"{before}{topic} 상무대로 760, 도시는 광주입니다.")
    assert redacted.startswith(f"{before}{topic} [hidden]")


@pytest.mark.parametrize(("text", "name"), [("息子の蓮が熱を出しました。", "蓮"), ("出席者：高橋、森、小野寺", "森")])
def test_a_name_of_one_character_is_hidden_and_comes_back(gate, text, name):
    scope = gate.scope()
    masked = scope.mask(text)
    assert name not in masked
    assert scope.restore(masked) == text


@pytest.mark.parametrize("code", ["t61rcWkgMzE", "aZ3kQm9xLpTr", "Rk7mNoaVw2e"])
def test_a_random_code_is_nobody(gate, code):
    assert code in gate.redact(f"congo={code},dd=s:1")
