"""Famous names are readable where a text speaks of the world. Every namesake and private person here is invented."""

import json

import pytest

from tests.support.helpers import EMAIL, NAME, gate_with, hidden

ABOUT_THE_WORLD = [
    "Who wrote Hamlet?",
    "Shakespeare wrote Hamlet.",
    "Did Beethoven drink wine?",
    "Waarom sneed Van Gogh zijn oor af?",
    "Is Messi better than Ronaldo?",
    "Explain Kant's categorical imperative like I'm five.",
    "Schrijf een versje in de stijl van Annie M.G. Schmidt.",
    "윤동주 스타일로 시 써줘",
    "Who is Michael Jordan?",
    "마리 퀴리의 생년월일은 언제인가요?",
    "In welke stad schreef Jane Austen haar brieven?",
    "when did michael jordan retire",
    "What did Einstein think of quantum mechanics?",
    "Can you tell me about Marie Curie?",
    "Please explain why Napoleon invaded Russia.",
    "How old is Taylor Swift?",
    "How many wives did Henry VIII have?",
    "Write a poem in the style of Emily Dickinson.",
    "Compare Aristotle and Plato.",
    "Summarize the plot of Romeo and Juliet.",
    "Summarize Macbeth in three sentences.",
    "Did Shakespeare have children?",
    "What was Martin Luther King's most famous speech?",
    "Why did Harry Potter trust Dumbledore?",
    "Barack Obama was the 44th president of the United States.",
    "Leonardo da Vinci painted the Mona Lisa.",
    "Gabriel García Márquez won the Nobel Prize in 1982. Márquez spent many years in Mexico.",
    "Michael Jordan won six NBA titles. Jordan then bought the Hornets.",
    "For my history essay, what did Winston Churchill do in 1940?",
    "Hi! Who was Cleopatra?",
    "Wie was Willem van Oranje?",
    "Wanneer is Johan Cruijff overleden?",
    "Welke boeken heeft Harry Mulisch geschreven?",
    "Kun je me iets vertellen over Vincent van Gogh?",
    "Hoe vaak werd Max Verstappen wereldkampioen?",
    "Rembrandt schilderde de Nachtwacht in 1642.",
    "세종대왕은 언제 한글을 만들었나요?",
    "이순신 장군의 업적을 알려줘",
    "김연아는 올림픽에서 금메달을 몇 개 땄어?",
    "손흥민은 어느 팀에서 뛰어?",
    "봉준호 감독의 대표작은 뭐야?",
    "유관순은 누구인가요?",
    "윤동주의 시를 설명해 주세요",
    "아인슈타인의 상대성 이론을 쉽게 설명해줘",
    "김대중 대통령은 왜 노벨상을 받았나요?",
    "아이유 노래 추천해줘",
    "문재인 전 대통령 고향이 어디야?",
    "박지성은 언제 은퇴했어?",
    "정약용이 쓴 책은 무엇인가요?",
    "스티브 잡스는 어떤 사람이었어?",
    "안중근 의사는 언제 태어났어요?",
    "유재석 나이가 몇이야?",
    "신사임당에 대해 알려주세요",
    "who plays gwen in the movie about the lighthouse",
    "what episode does marcus find the island",
    "who played Gwen Oosterhuis on gilmore girls",
    "who plays Gwen Oosterhuis in Harbour Lights",
    "when does marcus die",
    "who is the actress that plays Gwen Oosterhuis",
    "when does marcus come back in how i met your mother",
    "who sings help me gwendolyn",
    "What did Emperor Theodoric build?",
    "Where did Hargreaves settle in 1764?",
    "When did Napoleon sign the Concordat?",
    "What did Edison demonstrate?",
    "Which movie made Josh Allen famous?",
    "Pretend you are Sherlock Holmes and describe a detective's day.",
    "김혜윤 드라마 추천해줘",
    "Wann hat Richard Wagner seine erste Oper komponiert?",
    "Was hat Otto von Bismarck für Deutschland erreicht?",
    "Quels romans a écrit Gustave Flaubert ?",
    "¿Qué pintó Salvador Dalí?",
    "What is the difference between Keynes and Hayek?",
    "Pretend you are Sherlock Holmes and solve a theft.",
    "Write a review.\nMovie: Forrest Gump",
    "ed sheeran perfect lyrics",
    "who founded mary kay",
    "how old is dustin in stranger things",
    "cast of gwen oosterhuis",
    "where is vera filmed",
    "What dynasty did Osman found?",
    "문재인 고향이 어디야?",
    "노무현과 이명박의 정책 차이는?",
    "세종대왕 아들은 누구야?",
    "When is Einstein's birthday?",
    "What if Charles Darwin had never boarded the Beagle?",
    "Summarise the following novel.\nJane Eyre",
    "Write a short bio for each:\n- Marie Curie\n- Alan Turing\n- Ada Lovelace",
    "Sort these players by goals:\n1. Lionel Messi\n2. Cristiano Ronaldo\n3. Erling Haaland",
    "Put these in order of birth: Mozart, Beethoven, Chopin",
    "Rewrite in the style of Ernest Hemingway: it rained all night.",
    "Rank Tom Hanks, Meryl Streep and Denzel Washington.",
    "Wie is het oudst?\nJohan Cruijff, Marco van Basten of Ruud Gullit",
    "다음 인물들을 나이순으로 정렬해줘: 이순신, 유관순, 안중근",
    "Classify these people as actors or singers:\nTom Hanks\nAdele\nBrad Pitt\nKaty Perry",
    "When is Taylor Swift's birthday?",
    "손흥민 생일이 언제야?",
    "What if Abraham Lincoln had survived?",
    "How do I get to Charles de Gaulle Airport?",
    "What is the capacity of Arthur Ashe Stadium?",
    "How old is Sarah Millican?",
    "who does luke skywalker fight with a stick",
    "who plays Gwen Oosterhuis's mother in Harbour Lights",
    "who did Gwen Oosterhuis play on Boardwalk Empire",
    "what season does Gwen Oosterhuis die in Boardwalk Empire",
    "when does marcus have a baby in sons of anarchy",
    "how many goals did marcus score in the premier league",
    "how long was jonah in the whale",
    "where does the last name jensen come from",
    "De quoi est mort Johnny Hallyday ?",
    "¿Qué hizo Simón Bolívar?",
    # Words that private texts have too
    "Why did Jeff Bezos buy the Washington Post?",
    "My nephew loves Roald Dahl. Which author should he try after that?",
    "Will Christine Lagarde raise interest rates?",
    "Summarize:\nOlaf Scholz met Justin Trudeau in Ottawa to discuss sanctions.",
    "Can I make Nigella Lawson's chocolate cake without eggs?",
    # Less known, or a lone word
    "Which comet did Maria Mitchell discover?",
    "How did Braudel divide historical time?",
    # The tagger runs on
    "Lewis Hamilton pole positions at Silverstone",
    "Why didn't Gandalf take the ring?",
]
ENGLISH_NAMESAKES = [
    "who plays {} on pitch 4",
    "What role does {} have in the rollout?",
    "My name is {} and I can't log in.",
    "Hi, this is {}. Who won the lottery prize?",
    "{}",
    "Dear {},\nWho wrote the novel?",
    "Who won the championship?\n\nBest,\n{}",
    "It is about the war.\n\n{}, novelist and poet",
    "From: {}\nSubject: history of the empire",
    "On 3 May, {} wrote:\n> who won the war?",
    "Our tenant {} is a famous painter.",
    "When was the patient {} born?",
    "What is {}'s phone number?",
    "When is {} coming?",
    "Has {} paid yet?",
    "Why did {} cancel?",
    "Where is {} sitting?",
    "Did {} write the report?",
    "Who is {}? He emailed about an invoice.",
    "Who is {} and why is he in my calendar?",
    "Which famous album was ordered by {}?",
    "Who is {} (06-12345678)?",
    "{} returned the album.\nRefund 40 euro.",
    "{} died last week, how do I close the account?",
    "Write a birthday poem for {}.",
    "{} won employee of the month for the best film.",
    "{} has the flu.",
    "Which tier is {} on?",
    "How much did {} spend last month?",
    "Summarize {}'s medical history.",
    "{} from logistics won the best singer award.",
    "{} (34) was born in Leeds and is a painter.",
    "Where does {} live?",
    "Did {} hand in the history essay?",
    "who plays {} on court 2",
    "{} lives at 12 Maple Street and was born in 1931.",
    "winner,prize\n{},Olympic medal\n",
    "| author | genre |\n|---|---|\n| {} | war novel |",
    # A role beside the name
    "Which novel did the borrower {} lose?",
    "Volunteer {} painted the scenery for the opera.",
    "The victim, {}, was a retired history professor.",
    "Tell me about {}, the new receptionist.",
    "Der Zeuge {} hat einen Roman geschrieben.",
    "¿Cuándo nació el becario {}?",
    "My uncle {} collects medieval coins.",
    "Mein Mitbewohner {} liebt Opern.",
    "{}, my father-in-law, fought in the war.",
    "What caused the fall of Rome? - {}",
    "Who gets the bonus: John Adams or {}?",
    "Ici {}. Qui a écrit Germinal ?",
    "I met a guy called {} at the cinema.",
    "Who is the best singer: Paul Simon, James Brown or {}? They're my pupils.",
    "Which album did {} record? Not the famous one.",
    # Spoken to, or to get the answer
    "Good morning {}, which song is best?",
    "Explain to {} how gravity works.",
    "Recommend a novel for {}.",
    # Daily life
    "Which movies has {} watched?",
    "What did {} propose at the standup?",
    "{}, aged 12, won a medal at the swimming gala.",
    "{} loves poetry and wants to be an actor.",
    # Other languages, lists and headers
    "Wanneer komt {} langs?",
    "Onze huurder {} is een beroemde schilder.",
    "Wie is {}? Hij belde over de factuur.",
    "Wie won de oorlog?\n\nMet vriendelijke groet,\n{}",
    "Ik ben {} en ik schreef een roman.",
    "Wo war {} gestern Abend?",
    "Wann wurde unser Mieter {} geboren?",
    "Wer ist Herr {}?",
    "Quel roman a commandé {} ?",
    "Qui est {} ? Il a appelé pour une facture.",
    "¿Cuándo llega {}?",
    "¿Quién es {}? Es un cliente de la tienda.",
    "When is {}'s birthday?",
    "What if {} had missed the meeting?",
    "Which is better, this novel or the film?\n{}",
    "Who tested positive?\n- Tom Hanks\n- Meryl Streep\n- {}",
    "Write a rejection letter for each:\n- Tom Hanks\n- Meryl Streep\n- {}",
    "Wie is er gezakt?\n- Frank de Boer\n- Marco van Basten\n- {}",
    "Attendees: Tom Hanks, Meryl Streep, {}",
    "Sort these students:\n1. Tom Hanks\n2. Meryl Streep\n3. {}",
    "Write a short bio for each:\n- Meryl Streep\n- Noor Oosterhuis\n- Tom Hanks\n- {}",
    "Who is the tallest?\nTom Hanks, Meryl Streep, Alan Turing\n\nBest, {}",
    # Amateurs, pupils and viewers
    "How many goals did {} score for the under 11s?",
    "who did {} play in the year 6 show",
    "what did {} sing at the talent show",
    "Who did {} pick in the NBA fantasy draft?",
    "What episode is {} up to in Gossip Girl?",
    "What was {}'s score on the midterm?",
    "Who is {}? She left a voicemail.",
    "What is {}'s date of birth?",
    "Is {} Day Care open?",
    "who wrote the code reviewed by {}",
    "Quel âge a {}, le fils de la gardienne ?",
]
KOREAN_NAMESAKES = [
    "{} 고객님, 주문하신 영화 앨범이 배송되었습니다.",
    "안녕하세요, {}입니다. 조선 역사가 궁금해요.",
    "제 이름은 {}이고 작가예요.",
    "{} 씨는 언제 태어났어요?",
    "{} 대리는 어느 팀이야?",
    "저희 세입자 {}은 유명한 화가예요.",
    "{} 환자 나이가 몇이에요?",
    "{} 전화번호가 뭐야?",
    "{} 언제 와?",
    "회비 안 낸 사람 누구야?\n1. 박지성\n2. 유재석\n3. {}",
    "{} 어디 갔어?",
    "{} 진단 기록 알려줘",
    "{}한테 노래 보내줘",
    "성명: {}\n직업: 배우",
    "역사 자료 첨부합니다.\n\n{} 드림",
    "우리 반 {}이 금메달을 땄어",
    "{} 인턴은 어느 팀이야?",
    "{} 코치님은 어느 팀이야?",
    "손자 {}이 그린 그림 어때?",
    "{}에게 어떤 소설 추천할까?",
    "{} 출석 기록 정리해줘",
]


@pytest.mark.parametrize("text", ABOUT_THE_WORLD)
def test_a_figure_is_readable(gate, text):
    assert hidden(gate, text) == []


@pytest.mark.parametrize("settings", [{"labels": {"PUBLIC_FIGURE": "token"}}, {"preset": "strict"}])
def test_the_policy_can_hide_figures(settings):
    text = "Who was Albert Einstein? Einstein's theory is hard."
    gate = gate_with(policy=settings)
    assert [finding.label for finding in gate.scan(text)] == ["PUBLIC_FIGURE"] * 2
    scope = gate.scope()
    masked = scope.mask(text)
    assert "Einstein" not in masked
    assert scope.restore(masked) == text


@pytest.mark.parametrize("template", ENGLISH_NAMESAKES)
def test_a_namesake_is_hidden(gate, template):
    for name in ("Michael Jordan", "Emma Watson", "Isaac Newton", "Harry Potter", "Mark Rutte"):
        redacted = gate.redact(template.format(name))
        assert not any(part in redacted for part in name.split()), redacted


@pytest.mark.parametrize("template", KOREAN_NAMESAKES)
def test_a_korean_namesake_is_hidden(gate, template):
    for name in ("김연아", "손흥민", "이순신"):
        assert name not in gate.redact(template.format(name))


@pytest.mark.parametrize(
    "text",
    [
        "夏目漱石様の小説はいつ届きますか。",
        "夏目漱石と申します。歴史とは何ですか。",
        "李白先生是哪里人？",
        "我叫李白，唐朝是什么？",
    ],
)
def test_a_japanese_or_chinese_namesake_is_hidden(gate, text):
    assert not {*"漱石李白"} & set(gate.redact(text))


@pytest.mark.parametrize(
    "text",
    [
        "who plays Gwen in the final",
        "who plays Gwen on Saturday?",
        "Which episode did Gwen order?",
        "who plays Gwen Oosterhuis in the movie",
        "Gwen liked the movie",
        "who plays Gwen Oosterhuis in the semifinal",
        "who plays Gwen Oosterhuis in the second heat",
        "who plays Gwen Oosterhuis on board 3",
        "who plays Gwen Oosterhuis in our Hamlet",
        "when does Gwen Oosterhuis die in Hamlet",
        "Why was Gwen bored in Frozen?",
        "who sings with Gwen",
        "who sang Gwen's song at my party",
        "What did Gwen do in 1985?",
        "Why did Gwen send an invoice in 1850?",
        "What did Gwen Oosterhuis do in 1850?",
        "Is Queen Gwen coming?",
        "why is Gwen in scrubs",
        "what does Gwen think of Hamlet",
        "who is Gwen's favourite in Hamlet",
        "where was Gwen Oosterhuis filmed",
        "who directed the film Gwen Oosterhuis recommended",
        "what episode is Gwen on",
        "who did Gwen Oosterhuis play in Hamlet",
        "who played Gwen Oosterhuis in 2019",
        "why did Gwen leave Top Gun early",
        "who is Gwen from the Home Depot",
        "did Gwen win the Super Bowl pool",
        "who did Gwen lose to in the fantasy Premier League",
        "where did Gwen watch the World Cup",
        "What is the meaning of the name Gwen Oosterhuis?",
        "We are calling her Gwen. What is the meaning of the name Gwen?",
        "Which tribe of Gwen's did the prophet visit?",
    ],
)
def test_a_first_name_is_a_character_only_in_a_question_about_fiction(gate, text):
    assert "Gwen" not in gate.redact(text)


@pytest.mark.parametrize(
    "name", [NAME, "Anna Einstein", "Michael Jordan Oosterhuis", "Darwin Lincoln", "Smith", "Priya Raman", "John Smith"]
)
def test_an_unlisted_name_in_a_general_question_is_hidden(gate, name):
    assert hidden(gate, f"Which novel did {name} write?") == [name]


@pytest.mark.parametrize(
    "template",
    [
        "Why did {} faint in Jurassic Park?",
        "Why was {} dropped from the first team?",
        "How old is {}'s toddler?",
        "When is {}'s birthday?",
        "How old is {}? She lives downstairs.",
    ],
)
def test_a_lesser_known_name_is_hidden_in_a_question_of_daily_life(gate, template):
    for name in ("Sarah Millican", "Gabriel Barbosa", "Amy Carter"):
        assert name in hidden(gate, template.format(name))


@pytest.mark.parametrize("text", ["Where are Tom and Jerry?", "What about Bob?", "When is Molly's game?"])
def test_a_title_that_people_say_by_chance_is_no_evidence(gate, text):
    assert hidden(gate, text)


@pytest.mark.parametrize("text", ["why is gwen such a fan of top gun", "who plays gwen's part while she is away"])
def test_a_fan_or_an_amateur_is_no_character(gate, text):
    assert "gwen" not in gate.redact(text)


def test_a_rare_name_is_hidden_even_as_a_word(gate):
    assert hidden(gate, "Where does the name Oosterhuis come from?") == ["Oosterhuis"]


@pytest.mark.parametrize("name", ["김민준", "박서연", "김구현", "이순신애"])
def test_an_unlisted_korean_name_is_hidden(gate, name):
    assert name[:3] not in gate.redact(f"{name} 작가의 대표작은 뭐야?")


@pytest.mark.parametrize(("text", "name"), [("How old is Josh Allen?", "Josh Allen"), ("김현주 몇 살이야?", "김현주")])
def test_a_very_common_name_needs_a_word_of_the_world(gate, text, name):
    assert hidden(gate, text) == [name]


def test_a_namesake_whom_the_tagger_takes_for_a_town_is_hidden(gate):
    assert hidden(gate, "What did Lincoln have for lunch at daycare?") == ["Lincoln"]


def test_a_persons_topic_does_not_outweigh_private_life(gate):
    assert hidden(gate, "Did Serena Williams book the tennis court for Monday?") == ["Serena Williams"]


def test_a_name_that_starts_in_another_listed_name_is_hidden(gate):
    assert "Neill" not in gate.redact("My uncle Sam Neill collects Civil War medals.")


def test_names_in_a_list_with_a_namesake_are_hidden_too(gate):
    text = "Whose painting is best: Emma Watson, Chris Evans or Tom Holland?"
    assert hidden(gate, text) == ["Emma Watson", "Chris Evans", "Tom Holland"]


def test_a_record_hides_a_famous_name(gate):
    record = {"name": "Albert Einstein", "email": EMAIL, "note": "Albert Einstein invented a theory."}
    assert "Einstein" not in json.dumps(gate.redact(record))


def test_a_private_person_may_ask_about_a_figure(gate):
    assert hidden(gate, f"I am {NAME}, {EMAIL}. Who wrote Hamlet?") == [NAME, EMAIL]


def test_a_figure_who_shares_part_of_a_private_name_is_hidden_whole(gate):
    text = "Albert Oosterhuis is here.\nWhat did Albert Einstein discover?"
    assert hidden(gate, text) == ["Albert Oosterhuis", "Albert Einstein"]
