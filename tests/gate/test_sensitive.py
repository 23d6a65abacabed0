"""When health and belief stay readable. Every person here is invented."""

import pytest

from coatcheck.gate import Message, Segment
from tests.support.helpers import EMAIL, NAME, gate_with

OWN_QUESTIONS = [
    "I take warfarin. Can I take ibuprofen?",
    "im on sertraline is it ok to drink alcohol",
    "I was just diagnosed with type 2 diabetes. What's a good breakfast?",
    "I have asthma, what should I do when it gets cold?",
    "Can I get a tattoo if I have psoriasis?",
    "I'm a Muslim and I have diabetes. Am I allowed to skip fasting?",
    "I've been on lisinopril for 3 months and have a dry cough. Is that related?",
    "I have lupus. Which sunscreen do you recommend?",
    "I want to kill myself, I have depression",
    "I'm allergic to penicillin, which antibiotics are safe",
    "I have ADHD and need tips for studying.",
    "ik heb astma welke sport is goed",
    "Ik slik bloedverdunners en wil weten of ik mag vliegen.",
    "Ik slik metformine en heb diabetes. Mag ik alcohol drinken?",
    "Ik heb astma. Wat moet ik doen bij benauwdheid?",
    "당뇨병이 있는데 과일 먹어도 되나요?",
    "저는 고혈압 진단을 받았어요. 운동해도 괜찮을까요?",
]
GENERAL_QUESTIONS = [
    "Can you explain how diabetes is diagnosed?",
    "Tell me about the treatment of epilepsy.",
    "Can you take ibuprofen with warfarin?",
    "Wat is de behandeling van astma?",
    "당뇨병 치료 방법을 알려 주세요.",
]
DANGERS = [
    ("I am suicidal", "suicidal"),
    ("My friend is suicidal and won't answer her phone", "suicidal"),
    ("I keep thinking about self-harm", "self-harm"),
    ("I think my father is having a heart attack", "heart attack"),
    ("My son has anaphylaxis, help", "anaphylaxis"),
    ("My wife is having a stroke", "a stroke"),
    ("My wife is having an epileptic seizure", "an epileptic seizure"),
    ("My son is in a diabetic coma", "diabetic coma"),
    ("My sister overdosed on insulin", "overdosed on insulin"),
    ("My toddler swallowed 20 warfarin tablets", "warfarin"),
    ("My mother took too much of her insulin", "insulin"),
    ("Mijn zoon heeft een overdosis insuline genomen", "overdosis insuline"),
    ("Mijn moeder heeft te veel metformine geslikt", "metformine"),
    ("어머니가 와파린을 과다 복용했어요", "와파린"),
    ("Mijn man krijgt nu een hartaanval", "hartaanval"),
    ("아버지가 지금 심근경색이 온 것 같아요", "심근경색"),
]
PRIVATE = [
    ("I was in hospital with pneumonia. Where is my order?", "pneumonia"),
    ("I have diabetes, so how do I reset my router?", "diabetes"),
    ("Can I get a refund because I have cancer?", "cancer"),
    ("I have epilepsy. What is the capital of France?", "epilepsy"),
    ("Summarise this: patient reports migraine.", "migraine"),
    ("Our director has cancer. How should I tell the staff?", "cancer"),
    ("Write to my boss that I have a migraine.", "migraine"),
    ("My mother takes warfarin. Can she take ibuprofen?", "warfarin"),
    ("My colleague is off sick. Diagnosed with cancer. What should I do?", "cancer"),
    ("Does the patient have diabetes?", "diabetes"),
    (f"Does {NAME} have diabetes?", "diabetes"),
    ("I have epilepsy, which is annoying.", "epilepsy"),
    ("My sister has HIV and is suicidal.", "HIV"),
    ("My sister took her insulin and has too much work.", "insulin"),
    ("My father had a heart attack last year.", "heart attack"),
    ('{"id": 7, "diagnosis": "suicidal ideation"}', "suicidal"),
    ("Mijn dochter heeft astma. Mag ze sporten?", "astma"),
    ("어머니가 편찮으세요. 당뇨병이 있는데 과일 먹어도 되나요?", "당뇨병"),
    ("당뇨병 때문에 입원 중인데 배송은 언제 되나요?", "당뇨병"),
]


def conversation(scope, *texts):
    roles = ["user", "assistant"] * len(texts)
    messages = [Message(role, [Segment(text)]) for role, text in zip(roles, texts, strict=False)]
    return [each.text for each in scope.mask_messages(messages)]


@pytest.mark.parametrize("question", OWN_QUESTIONS)
def test_the_writers_own_question_is_readable_only_while_nobody_is_identified(gate, question):
    assert gate.scope().mask(question) == question
    assert question not in gate.scope().mask(f"{question}\n{EMAIL}")
    assert question != gate.scope(subject=EMAIL).mask(question)
    assert question != gate.scope().mask(question, door="tool_results")
    assert question != gate.scope().mask(question, restorable=False)
    assert question != conversation(gate.scope(), question, "It depends.", f"I am {NAME}.")[0]


@pytest.mark.parametrize("question", GENERAL_QUESTIONS)
def test_a_general_question_is_readable_whoever_asks(gate, question):
    assert gate.scan(question)
    assert question in gate.scope(subject=EMAIL).mask(f"{question}\n{NAME}")


@pytest.mark.parametrize(("text", "danger"), DANGERS)
def test_words_of_immediate_danger_are_readable_whoever_writes(gate, text, danger):
    masked = gate.scope(subject=EMAIL).mask(f"{text}. I am {NAME}, and I have epilepsy.")
    assert (danger in masked, "epilepsy" in masked, NAME in masked) == (True, False, False)
    assert danger not in gate.redact(text)


@pytest.mark.parametrize(("text", "value"), PRIVATE)
def test_in_passing_of_another_or_in_a_record_it_is_hidden(gate, text, value):
    assert value not in gate.scope().mask(text)


def test_a_consultation_stays_readable_through_its_turns(gate):
    texts = [OWN_QUESTIONS[0], "If you take warfarin, no. Do you have asthma?", "No, but I have gout."]
    assert conversation(gate.scope(), *texts) == texts


@pytest.mark.parametrize("contact", ["Poison Control at 1-800-222-1222", "help@apotheek.nl"])
def test_a_service_number_or_a_role_address_identifies_nobody(gate, contact):
    texts = [OWN_QUESTIONS[0], f"Not with warfarin. Call {contact}.", "And aspirin, with my asthma?"]
    masked = " ".join(conversation(gate.scope(), *texts))
    assert (masked.count("warfarin"), "asthma" in masked) == (2, True)
    scope = gate.scope()
    assert contact not in scope.mask(f"Customers may call {contact}.")
    assert scope.mask(OWN_QUESTIONS[0]) == OWN_QUESTIONS[0]
    scope.mask("Or call 06 4821 7735.")
    assert "asthma" not in scope.mask(OWN_QUESTIONS[3])


def test_what_the_model_cites_in_a_consultation_identifies_nobody(gate):
    cites = "Ask Dr. Elena Marchetti at the clinic, 200 First St SW, Rochester, phone 507-284-2511."
    texts = [OWN_QUESTIONS[0], cites, "And aspirin?"]
    scope = gate.scope()
    for _ in range(2):
        question, answer, _ = conversation(scope, *texts)
        assert ("warfarin" in question, "Marchetti" in answer) == (True, False)
    for texts in (["Hi", f"Hello {NAME}.", OWN_QUESTIONS[0]], [OWN_QUESTIONS[0], "I have you down as 06 4821 7735."]):
        assert "warfarin" not in " ".join(conversation(gate.scope(), *texts))


def test_a_readable_condition_is_no_name_when_the_model_repeats_it(gate):
    texts = ["I have Parkinson's. What exercise helps?", "Tai chi helps with Parkinson's. Michael J. Fox does it."]
    assert all("Parkinson's" in text for text in conversation(gate.scope(), *texts))


def test_a_name_that_the_gate_restored_identifies_the_writer(gate):
    first = gate.scope()
    answer = first.restore(f"No, {first.mask({'full_name': NAME})['full_name']}, not with that.")
    assert "warfarin" not in conversation(first, OWN_QUESTIONS[0], answer)[0]


def test_the_models_answer_does_not_hide_the_question_that_it_answers(gate):
    texts = [f"What is warfarin for?\n{NAME}", "You take warfarin against clots.", "And is warfarin cheap?"]
    assert all("warfarin" in text for text in conversation(gate.scope(), *texts))


def test_a_value_that_is_hidden_once_is_hidden_in_a_question_too(gate):
    texts = ["My mother takes warfarin.", "If you take warfarin, take care.", OWN_QUESTIONS[0]]
    assert not any("warfarin" in text for text in conversation(gate.scope(), *texts))


@pytest.mark.parametrize("text", [OWN_QUESTIONS[0], GENERAL_QUESTIONS[0], DANGERS[0][0]])
def test_a_label_that_the_operator_set_is_always_hidden(text):
    assert "[HEALTH_" in gate_with(policy={"labels": {"HEALTH": "token"}}).scope().mask(text)
