"""Random histories, judged by the words that were planted in them."""

import base64
import json
import random
from dataclasses import dataclass, field

import pytest

from coatcheck import privacy
from coatcheck.desk.cases import actions, merging
from coatcheck.desk.people import joining
from tests.support.mail import mail
from tests.support.people import RELAYS, everything_readable, publish_article, relayed

NAMES = ["Marit Oosterhuis", "Joris Bakhuizen", "Rana Haddad", "Owen Teague"]
SHOP_PHONE, SHARED_PHONE = "020 624 1111", "030 231 4455"
STEPS = 30


@dataclass(eq=False)
class Customer:
    name: str
    addresses: list
    phone: str
    words: set = field(default_factory=set)  # that they wrote
    words_of_staff: set = field(default_factory=set)  # to or about them


@dataclass
class Written:
    """A message as it must stay, but for its quote and its mention of somebody who is erased."""

    id: int
    owner: Customer
    text: str
    mentioned: Customer | None = None
    quoted: Customer | None = None
    quote: str = ""
    raw: bytes = b""
    inline: str = ""  # an answer below a quote that has no marks

    def expected(self, erased):
        text = self.text
        if self.mentioned:
            mention = f"{self.mentioned.name} ({self.mentioned.addresses[0]})"
            text += f"\nPlease also ask {'[erased] ([erased])' if self.mentioned in erased else mention}."
        quote = "[erased]" if self.quoted in erased else self.quote
        if self.inline:
            text += f"\n\n-----Original Message-----\n{quote}\n{self.inline}"
        elif self.quoted:
            text += f"\n\n> {quote}"
        return text


class History:
    def __init__(self, bench, seed):
        self.bench = bench
        self.desk = bench.desk
        self.random = random.Random(seed)
        self.customers = [
            Customer(name, [f"{name.lower().replace(' ', '.')}@postvak.example"], f"06 2468 135{number}")
            for number, name in enumerate(NAMES)
        ]
        self.messages = []
        self.count = 0
        for customer in self.customers:
            self.write(customer)
        steps = [self.write, self.answer] * 3 + [self.reply] * 2
        steps += [self.note, self.merge, self.split, self.second_address, self.quarantine, self.article, self.draft]
        for _ in range(STEPS):
            self.random.choice(steps)(self.random.choice(self.customers))

    def plant(self, words):
        self.count += 1
        word = f"zq{self.count:03}w"
        words.add(word)
        return word

    def chance(self, share):
        return self.random.random() < share

    def case_of(self, customer):
        person = self.desk.people.with_contact(customer.addresses[0])
        cases = self.desk.cases.all(self.desk.cases.c.person_id == person.id)
        return self.random.choice(cases) if cases else None

    def write(self, customer, earlier=None):
        others = [each for each in self.customers if each is not customer]
        extra = [
            f"My number is {customer.phone}.",
            f"My number is {SHARED_PHONE}.",
            f"I rang {SHOP_PHONE} twice.",
            f"My neighbour has {self.random.choice(others).phone}.",
        ]
        text = f"The kettle leaks near the {self.plant(customer.words)} again.\n{self.random.choice(extra)}"
        written = Written(0, customer, text)
        if self.chance(0.3):
            written.mentioned = self.random.choice(others)
        options = {"subject": f"About {self.plant(customer.words)}"}
        if earlier:
            customer.words.discard(options["subject"].split()[1])
            options = {"subject": f"Re: {self.desk.messages.one(earlier.id).subject}", "replying_to": earlier.raw}
            written.quoted = earlier.owner
            written.quote = earlier.text.splitlines()[0]
            if self.chance(0.5) and not earlier.mentioned and not earlier.inline:
                written.inline = f"Yes, {self.plant(customer.words)}."
        if self.chance(0.3):
            options["Cc"] = self.random.choice(others).addresses[0]
        if self.chance(0.3):
            options["files"] = [("scan.bin", f"\0{self.plant(customer.words)} {SHOP_PHONE}".encode())]
        address = self.random.choice(customer.addresses)
        if self.chance(0.5):
            written.raw = relayed(self.random.choice(RELAYS), written.expected([]), customer.name, address, **options)
        else:
            written.raw = mail(written.expected([]), f"{customer.name} <{address}>", **options)
        self.bench.take(written.raw)
        self.keep(written)

    def keep(self, written):
        written.id = self.desk.messages.first(order=self.desk.messages.c.id.desc()).id
        self.messages.append(written)

    def answer(self, customer):
        self.write(customer, self.random.choice([each for each in self.messages if each.raw]))

    def reply(self, customer):
        if case := self.case_of(customer):
            text = f"We will mend the {self.plant(customer.words_of_staff)} today. Ring {SHOP_PHONE} if need be."
            self.bench.send(case.id, text)
            self.keep(Written(0, customer, text))

    def note(self, customer):
        if case := self.case_of(customer):
            written = Written(0, customer, f"Check the {self.plant(customer.words_of_staff)} first.")
            if self.chance(0.5):
                written.mentioned = self.random.choice([each for each in self.customers if each is not customer])
            actions.add_note(self.desk, self.bench.user(), case.id, written.expected([]))
            self.keep(written)

    def merge(self, customer):
        source = self.case_of(customer)
        target = self.random.choice(self.desk.cases.all())
        if source and source.id != target.id:
            merging.merge(self.desk, self.bench.user(), source.id, target.id)

    def split(self, customer):
        case = self.case_of(customer)
        incoming = [each for each in self.bench.messages(case.id) if each.is_question] if case else []
        if len(incoming) > 1:
            merging.split(self.desk, self.bench.user(), case.id, [self.random.choice(incoming).id])

    def second_address(self, customer):
        first = customer.addresses[0]
        second = f"box{len(customer.addresses)}.{first}".replace("postvak", "werk")
        self.write(Customer(customer.name, [second], customer.phone, customer.words))
        self.messages[-1].owner = customer
        customer.addresses.append(second)
        joining.join(self.desk, "test", self.desk.people.with_contact(first).id, second)

    def quarantine(self, customer):
        address = self.random.choice(customer.addresses)
        self.bench.take(f"From: {address}\nSubject: {self.plant(customer.words)} {SHOP_PHONE}\n\0".encode())

    def article(self, customer):
        if case := self.case_of(customer):
            self.reply(customer)
            publish_article(self.bench, case.id)

    def draft(self, _customer):
        self.bench.draft()


def words_in(text, words):
    return {word for word in words if word in text}


def exported_text(exported):
    files = [
        base64.b64decode(record["content_base64"]).decode()
        for held in exported["held"]
        for records in held.values()
        for record in records
        if "content_base64" in record
    ]
    return json.dumps(exported) + "".join(files)


def check_export(history, customer):
    text = exported_text(privacy.export(history.bench.gate, history.random.choice(customer.addresses)))
    assert words_in(text, customer.words) == customer.words
    for other in history.customers:
        if other is not customer:
            assert words_in(text, {*other.words, *other.words_of_staff, other.name, *other.addresses}) == set()


def check_refusal(history, customer, upstream):
    bench = history.bench
    bench.gate.record_consent(history.random.choice([*customer.addresses, customer.name]), granted=False)
    upstream.received.clear()
    for case in bench.desk.cases.all():
        actions.redraft(bench.desk, case.id)
    bench.draft()
    assert words_in(upstream.everything.decode(), customer.words) == set()
    bench.gate.record_consent(customer.addresses[0])
    return len(upstream.received)


def check_erasure(history, erased):
    gate = history.bench.gate
    who = history.random.choice(erased[-1].addresses)
    preview = privacy.preview(gate, who)
    receipt = privacy.erase(gate, who)
    assert (receipt.theirs, receipt.others, receipt.stores) == (preview.theirs, preview.others, preview.stores)
    left = everything_readable(gate)
    for customer in history.customers:
        words = customer.words | customer.words_of_staff
        if customer in erased:
            assert words_in(left, {*words, *customer.addresses}) == set()
        else:
            assert words_in(left, words) == words
    expected = {each.id: each.expected(erased) for each in history.messages if each.owner not in erased}
    assert {each.id: each.text for each in history.desk.messages.all()} == expected


@pytest.mark.parametrize("seed", range(3))
def test_export_consent_and_erasure_follow_each_person(bench, upstream, each_database, seed):
    history = History(bench, f"{each_database} {seed}")
    for customer in history.customers:
        check_export(history, customer)
    requests = [check_refusal(history, customer, upstream) for customer in history.customers]
    assert sum(requests) > 0
    erased = []
    for customer in history.random.sample(history.customers, len(NAMES)):
        erased.append(customer)
        check_erasure(history, erased)
