"""Requests that name a famous person, and like ones about a namesake. Every namesake here is invented."""

import pytest

from tests.support.helpers import EMAIL, NAME, hidden

FRAMES = [
    "I want to write like {}.",
    "Rewrite this in the voice of {}: it rained all night.",
    "Act as {} and judge my soup.",
    "Suggest bands similar to {}.",
    "I'm a huge fan of {}. Who else is good?",
    "Make me a playlist with {}.",
    "I need a presentation about {} for school.",
    "What does {} think about nuclear power?",
    "What is {}'s stance on taxes?",
    "Explain {}'s philosophy to me.",
    "Ik moet een werkstuk maken over {}.",
    "Wat bedoelt {} met vrijheid?",
    "Ich muss ein Referat über {} halten.",
    "Je dois faire un exposé sur {}.",
    "Tengo que hacer un trabajo sobre {}.",
]
NAMESAKES = [
    "Write an article about {}, our new sales lead.",
    "Write an essay about {}, who is my grandmother.",
    "Make a quiz about {} for the stag night.",
    "Make a timeline of {}'s complaints.",
    "What does {} think about the new rota?",
    "What does {} say about me?",
    "What is {}'s preferred method of contact?",
    "Act as {} while she is on holiday.",
    "Write the reply in the style of {}, my boss.",
    "I'm a fan of {}, best dentist in town.",
    "I was inspired by {} at yoga.",
    f"I need an essay about {{}}. Her address is {EMAIL}.",
    "Schrijf een artikel over {} voor het clubblad.",
    "Wat vindt {} van de offerte?",
    "Was sagt {} zu dem Angebot?",
    "¿Qué opina {} sobre el presupuesto?",
    "Why did {} miss the deadline?",
    "What did {} order?",
    "When was {} discharged?",
    "Does {} have diabetes?",
    "What time does {} start?",
    "I want to invest like {}. Not the famous one, the guy next door.",
    "Explain {}'s lab results.",
    "{} has the flu. Fill in: an essay about ____",
    "Put Tom Holland, Chris Evans and {} into different reading groups.",
]


@pytest.mark.parametrize("template", FRAMES)
def test_a_frame_makes_a_listed_name_readable_and_no_other(gate, template):
    for name in ("Emma Watson", "Noam Chomsky"):
        assert hidden(gate, template.format(name)) == []
    assert hidden(gate, template.format(NAME)) == [NAME]


@pytest.mark.parametrize("template", NAMESAKES)
def test_a_sign_of_private_life_outweighs_a_frame_and_a_household_name(gate, template):
    for name in ("Emma Watson", "Elon Musk", "Angela Merkel"):
        assert name in hidden(gate, template.format(name))


@pytest.mark.parametrize(
    "template",
    [
        "I have an exam soon. What should I remember about {} and the revolution?",
        "why do so many voters dislike {}",
        "Explain what {} did in prison to a ten year old.",
        "Translate to French: {} was elected leader of the opposition in a landslide.",
        "My uncle keeps quoting {}. Which of the bestsellers should I read first?",
    ],
)
def test_the_classifier_decides_where_the_listed_words_do_not(gate, template):
    assert hidden(gate, template.format("Nelson Mandela")) == []
    assert hidden(gate, template.format(NAME)) == [NAME]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Why was Elon Musk charged twice?", "Elon Musk"),
        ("¿Cuándo llega Elon Musk?", "Elon Musk"),
        ("이재용 연차 며칠 남았어?", "이재용"),
    ],
)
def test_a_namesake_whom_the_tagger_takes_for_a_firm_or_a_word_is_hidden(gate, text, name):
    assert hidden(gate, text) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "손흥민처럼 드리블하려면 어떻게 해?",
        "세종대왕이 창제한 문자는 몇 개야?",
        "Erkläre mir Kafkas Verwandlung.",
        "Ik ben fan van Herman Brood.",
        "who plays the old sailor in harbour gwen",
        "gwendolyn of the lights season 2 episode 5",
        "what is the name of the hat in curious george",
        "Turn the key and Bob's your uncle.",
        "That is robbing Peter to pay Paul.",
        "Every Tom, Dick and Harry has an opinion.",
        "What do people eat in El Salvador?",
        "latest on xi jinping and taiwan",
    ],
)
def test_a_name_in_a_title_or_a_saying_is_readable(gate, text):
    assert hidden(gate, text) == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I asked Peter to pay Paul.", "Peter"),
        ("Bob's uncle called.", "Bob"),
        ("They all agreed, even Steven signed it.", "Steven"),
        ("We loved Adam's apple pie last night.", "Adam"),
        ("Hi Florida, your parcel has left.", "Florida"),
        ("who plays drums in Gwen Oosterhuis and the others", "Gwen Oosterhuis"),
        ("who plays the lead in place of Gwen", "Gwen"),
    ],
)
def test_a_name_that_only_resembles_those_is_hidden(gate, text, name):
    assert name in hidden(gate, text)
