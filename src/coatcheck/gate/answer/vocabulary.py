"""The words by which the output door knows that a value may be coming."""

import re

_DIGIT_NAMES = """zero oh one two three four five six seven eight nine double triple
    nul een één twee drie vier vijf zes zeven acht negen""".split()
DIGIT_NAMES = frozenset(_DIGIT_NAMES)
_DIGIT_NAME = f"(?:{'|'.join(_DIGIT_NAMES)})"
# A phone number in Korean syllables, or in digit names joined by hyphens.
SPELT_OUT = re.compile(
    f"[공영](?:일[공영일]|이|삼[일이삼])|골뱅이|^{_DIGIT_NAME}-{_DIGIT_NAME}"
)
SPELLS_AN_ADDRESS = frozenset("dot punt 점 닷 apenstaartje".split())

# After these, a value may be made of letters alone.
ANNOUNCES_A_VALUE = re.compile(
    r"pass(?:word|wd|phrase|code)|pwd?\b|ww\b|wachtwoord|toegangscode|비밀|비번|패스워드"
    r"|암호|login|gamertag|gebruikersnaam|inlognaam|아이디|닉네임|계정|카톡|cookie"
    r"|user(?<!\wuser)|screen\b(?<!\wscreen)|handle\b(?<!\whandle)"
    r"|(?:pass|kenn)wort|\bpasse\b|contrase|nutzer|identifiant|usuario"
)

BEFORE_AN_ADDRESS = re.compile(
    r"liv(?:e[sd]?|ing)\b|resid|home\b|moved|ship(?:ped)? to|deliver(?:ed)? to|wonen"
    r"|woon|verhuis|bezorgd|add?res|주소|거주|자택|배송지|댁"
)
# After a person's name, these begin a statement, which may be about their health.
STATES = (
    "has|had|is|was|suffers|suffered|takes|uses|converted|votes|voted|identifies|heeft"
    "|lijdt|slikt|gebruikt|stemt|[은는이가]|께서는?"
)
# These may stand for the name.
PRONOUNS = "he|she|hij|zij|ze|그녀|그분|그"
# The reader, and what begins a statement about them.
READER = "you|u|je|jij|당신|고객님|귀하"
STATES_OF_READER = (
    "['’](?:re|ve)|have|had|are|were|suffer|take|use|heeft|hebt|bent|lijdt|slikt"
    "|gebruikt|[은는이가]|께서는?"
)

# Not after an initial or a common abbreviation.
SENTENCE_END = re.compile(
    r"\n|[!?]\s|\.(?<!\b[A-Za-z]\.)(?<!\b[A-Z][a-z]\.)(?<!Mrs\.)(?<![Dd]hr\.)"
    r"(?<!evr\.)(?<!geb\.)(?<!ijv\.)(?<![Tt]el\.)(?<!nr\.)\s"
)

# Common first words of a sentence, with which no value begins.
OPENERS = frozenset(
    """hi hello hey dear thank thanks sure certainly absolutely unfortunately sorry yes
    great good i i'm i've i'll i’m i’ve i’ll we we're we've we'll you your you're it
    it's this that these here here's there there's please what how why when if based the
    an our my to for as let let's of hallo hoi beste geachte bedankt dank natuurlijk
    helaas zeker ja nee ik wij u uw je jouw dit dat hier er wat hoe als""".split()
)
LINKS_AN_ADDRESS = frozenset(
    """de den der het van ten ter 't 's du des la le les l del della dei degli di da do
    dos das el los las am an im von zur zum upon no nr""".split()
)
_STREET_WORDS = frozenset(
    """street st road rd avenue ave av boulevard blvd lane ln drive court place terrace
    close crescent square parkway highway circle trail gardens grove mews way row plaza
    apt apartment suite unit flat box postbus rue chemin calle avenida rua via viale
    piazza ulica ul 서울 부산 대구 인천 광주 대전 울산 세종 경기 강원 충북 충남 전북
    전남 경북 경남 제주""".split()
)
_STREET_ENDINGS = tuple(
    """straat laan weg plein gracht kade singel dijk dreef steeg hof pad wal markt baan
    park str straße strasse platz gasse allee gatan vägen vej gade katu 시 도 군 구 읍
    면 동 리 가 로 길 아파트 빌라 오피스텔 맨션 타운 마을 단지""".split()
)
MONTHS_AND_DAYS = frozenset(
    """january february march april may june july august september october november
    december jan feb mar apr jun jul aug sep sept oct nov dec januari februari maart mei
    juni juli augustus oktober monday tuesday wednesday thursday friday saturday sunday
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag""".split()
)


def is_street_word(lower: str) -> bool:
    return lower in _STREET_WORDS or lower.endswith(_STREET_ENDINGS)
