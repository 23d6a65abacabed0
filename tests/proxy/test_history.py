"""A value that the gate has seen or restored stays hidden, whatever the client does to its history."""

import time

import pytest

from coatcheck import Gate, privacy
from coatcheck.vault import Mark
from tests.support.helpers import EMAIL, PASSWORD, PHONE, bytes_under, run, sql
from tests.support.upstream import chat_reply, completion, message

CHAT = "/v1/chat/completions"
SECRETS = {"My PIN is 4821": "4821", "password: sunflower": "sunflower", f"password: {PASSWORD}": PASSWORD}


def user(content):
    return {"role": "user", "content": content}


def model(content):
    return {"role": "assistant", "content": content}


def repeat(proxy, upstream, said, template, stream=False):
    upstream.will(lambda request: chat_reply(request, template % request.tokens[0]))
    reply = proxy.openai().chat.completions.create(model="m", messages=[user(said)], stream=stream)
    if stream:
        return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
    return reply.choices[0].message.content


def edited_histories(answer, value):
    start = answer.index(value)
    yield [model(answer), user("Thanks")]
    yield [model(f"[10:42] Assistant: {answer}"), user("Thanks")]
    yield [model(answer[: start + len(value)]), user("Thanks")]
    yield [model(f"… {answer[start:]}"), user("Thanks")]
    yield [model(f"AI: {value}"), user("Thanks")]
    yield [user(f"Earlier:\nAI: {answer}\nHuman: thanks")]
    yield [{"role": "system", "content": f'{{"memory": ["{answer}"]}}'}, user("Thanks")]


@pytest.mark.usefixtures("each_database")
def test_a_restored_value_stays_hidden_on_another_worker(start_proxy, upstream, stream, home):
    one, other = start_proxy(), start_proxy()
    for said, value in SECRETS.items():
        answer = repeat(one, upstream, said, "I have noted %s for you.", stream)
        assert answer == f"I have noted {value} for you."
        upstream.will(completion("ok"))
        for history in edited_histories(answer, value):
            assert other.post(CHAT, {"messages": history}).status_code == 200
            assert value.encode() not in upstream.last.raw, history
    assert b"sunflower" not in bytes_under(home)


def test_a_korean_answer_with_a_particle(start_proxy, upstream):
    answer = repeat(start_proxy(), upstream, "현관 비밀번호 2580", "말씀하신 %s으로 들어가겠습니다.")
    upstream.will(completion("ok"))
    start_proxy().post(CHAT, {"messages": [user(f"기사님: {answer}")]})
    assert b"2580" not in upstream.last.raw


def test_the_half_of_an_answer_that_a_client_kept(start_proxy, upstream):
    upstream.will(lambda request: chat_reply(request, f"Use {request.tokens[0]} " + "and then wait a while " * 500))
    with (
        start_proxy()
        .openai()
        .chat.completions.create(model="m", messages=[user("My PIN is 4821")], stream=True) as reply
    ):
        kept = ""
        while "4821" not in kept:
            kept += next(reply).choices[0].delta.content or ""
        upstream.will(completion("ok"))
        start_proxy().post(CHAT, {"messages": [model(kept), user("Go on")]})
    assert b"4821" not in upstream.last.raw


def test_the_same_digits_stay_readable_in_other_words_and_for_other_callers(start_proxy, upstream):
    proxy = start_proxy(client_keys={"ann": "ann-key", "bob": "bob-key"})
    upstream.will(lambda request: completion(f"I noted {request.tokens[0]} for you."), completion("ok"))
    proxy.openai(key="ann-key").chat.completions.create(model="m", messages=[user("My PIN is 4821")])
    for key, history in (("ann-key", [user("Where is order 4821?")]), ("bob-key", [model("I noted 4821 for you.")])):
        proxy.openai(key=key).chat.completions.create(model="m", messages=history)
        assert b"4821" in upstream.last.raw


@pytest.mark.usefixtures("each_database")
def test_the_hashes_are_a_declared_store_that_expires_and_is_erased(proxy, upstream, monkeypatch):
    def rows():
        with Gate().database.read() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM restored_values").scalar()

    repeat(proxy, upstream, f"password: {PASSWORD}", "Try %s")
    repeat(proxy, upstream, "Call 010-4821-7735", "Calling %s")
    assert rows() == 2
    assert "restored_values" in run("inventory", "--json")
    assert privacy.erase(Gate(), "010-4821-7735").stores == {"restored_values": 1}
    assert (rows(), sql("SELECT * FROM vault_entries")) == (1, [])
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert rows() == 0


def test_a_value_found_later_is_hidden_in_the_whole_request(proxy, upstream):
    upstream.will(completion("ok"))
    history = [user(f"I am {EMAIL}. Try Zq81kkLm"), model("So Zq81kkLm?")]
    proxy.post(CHAT, {"messages": history})
    assert upstream.last.raw.count(b"Zq81kkLm") == 2
    proxy.post(CHAT, {"messages": [*history, user("password: Zq81kkLm")]})
    assert (b"Zq81kkLm" in upstream.last.raw, len(upstream.last.tokens)) == (False, 2)


def test_signed_reasoning_pins_what_stands_before_it(proxy, upstream):
    signed = model([{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, {"type": "text", "text": "ok"}])
    before = [user("try Zq81kkLm and Pw77xxQr"), model("ok"), user("password: Pw77xxQr")]
    after = [user("again Zq81kkLm"), model("ok"), user("password: Zq81kkLm")]
    upstream.will(message([]))
    for history in (before, [*before, signed, *after]):
        proxy.post("/v1/messages", {"messages": history})
    first, second = (request.body["messages"] for request in upstream.received)
    assert second[:3] == first
    assert (str(second).count("Zq81kkLm"), str(second).count("Pw77xxQr")) == (1, 0)


@pytest.mark.parametrize(
    ("said", "again", "secret"),
    [
        ("My PIN is 5927", "5927 does not work", "5927"),
        ("Mijn wachtwoord is goudsbloem", "Is goudsbloem sterk genoeg?", "goudsbloem"),
        ("비밀번호는 5927입니다", "5927이 안 돼요", "5927"),
    ],
)
def test_a_short_or_ordinary_secret_is_hidden_in_the_whole_request(proxy, upstream, said, again, secret):
    upstream.will(completion("ok"))
    for history in ([user(said), model("ok"), user(again)], [user(again), model("ok"), user(said)]):
        proxy.post(CHAT, {"messages": history})
        assert secret.encode() not in upstream.last.raw


@pytest.mark.parametrize(
    ("said", "other"), [("My PIN is 2019", "Book 2019-05-04"), ("password: welcome", "You are welcome")]
)
def test_what_only_looks_like_the_secret_stays_readable(proxy, upstream, said, other):
    upstream.will(completion("ok"))
    proxy.post(CHAT, {"messages": [user(said), model("ok"), user(other)]})
    assert upstream.last.body["messages"][-1]["content"] == other


@pytest.mark.parametrize(
    ("said", "template", "other"),
    [
        ("My PIN is 5927", "I set it to %s for you", user("Move the meter to 5927")),
        ("My PIN is 2019", "I set it to %s for you", model("That was in 2019.")),
        ("My PIN is 1234", "%s", user("What is 1234 * 2?")),
        ("DB_PASSWORD=postgres", "Your password is %s, I see.", model("Install postgres.")),
        ("password: welcome", "Your password is %s and weak.", user("Feedback is welcome here.")),
    ],
)
def test_one_conversation_hides_no_ordinary_words_of_another(proxy, upstream, stream, said, template, other):
    repeat(proxy, upstream, said, template, stream)
    upstream.will(completion("ok"))
    proxy.post(CHAT, {"messages": [other]})
    assert upstream.last.body["messages"][-1] == other


def test_an_answer_that_the_client_wrote_down_in_another_format(proxy, upstream):
    lines = repeat(proxy, upstream, "My PIN is 5927", "Your code:\n%s\nKeep it safe.")
    escaped = repeat(proxy, upstream, r"password: k\w7Qz9Z", "Try %s now.")
    upstream.will(completion("ok"))
    proxy.post(CHAT, {"messages": [user(lines.replace("\n", "<br>")), user(f"History: {[escaped]!r}")]})
    assert (b"5927" in upstream.last.raw, b"7Qz9Z" in upstream.last.raw) == (False, False)


@pytest.mark.usefixtures("each_database")
def test_every_shape_of_a_probe_is_found_once_among_many_marks():
    marks = Gate(lasting_tokens=True).stored_marks
    shapes = [(probe, shift, length) for probe in (-5, 7, 9) for shift in (-2, 0, 3) for length in (4, 5, 12)]
    marks.add({Mark(digest, *shape, "PHONE"): PHONE for digest, shape in enumerate(shapes * 20)})
    assert sorted(marks.shapes([7, 8, -5], required=True)) == shapes[:18]
    assert marks.shapes([8], required=True) == []


@pytest.mark.parametrize(
    ("said", "again"),
    [
        ("My customer number is 58203917.", "5820 3917"),
        ("My customer number is 582039174410.", "5820-3917-4410"),
        ("제 전화번호는 3482-9917입니다.", "34829917"),
    ],
)
def test_a_number_stays_hidden_in_other_groups(proxy, upstream, said, again):
    upstream.will(completion("Fine."))
    assert proxy.post(CHAT, {"messages": [user(said), model("Noted."), user(f"So, {again} it is.")]}).is_success
    assert again not in upstream.last.raw.decode()


def test_a_restored_pin_is_not_found_in_a_fraction(proxy, upstream):
    repeat(proxy, upstream, "My PIN is 4827", "I noted %s for you today.")
    upstream.will(completion("Fine."))
    assert proxy.post(CHAT, {"messages": [user("And?"), model("The ratio is 0.4827 now."), user("Go on.")]}).is_success
    assert "0.4827" in upstream.last.raw.decode()
