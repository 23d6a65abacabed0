"""Convictions, sentences and arrests of a person, together with the offence."""

import re
from collections.abc import Iterator

from coatcheck.detect.terms.subjects import SUBJECT, Sentence

_OFFENCE = (
    r"(?:fraud|theft|burglary|robbery|assault|battery|murder|manslaughter|arson|rape"
    r"|shoplifting|embezzlement|forgery|perjury|bribery|stalking|harassment|vandalism"
    r"|trespassing|possession|trafficking|laundering|evasion|violence|abuse|dealing"
    r"|dui|dwi|(?:drunk|drink|dangerous|reckless)[ \-]driving|drugs?|felony|crime"
    r"|misdemeanou?r|offen[cs]e|fraude|\w{0,12}diefstal|inbraak|mishandeling|oplichting"
    r"|verduistering|witwassen|heling|drugs\w{3,8}|bedreiging|moord|doodslag|geweld"
    r"|rijden onder invloed|vernieling|overval|valsheid in geschrifte)"
)
# An offence that is not listed runs up to the first of these words.
_AFTER_THE_OFFENCE = (
    "in|on|at|and|but|or|so|last|back|when|while|after|before|which|that|from|since|by"
    "|to|as|i|he|she|it|is|was|has|have|will|would|does|did|shows?|showed|affects?|can"
    "|years?|months?|ago|this|earlier|recently|twice|two|three|four|five|six|ten|many"
    "|several|a few|some|now|for|with|en|maar|dus|toen|omdat|op|uit|ik|hij|zij|ben|heb"
    "|heeft|tot|vorig|vorige|jaar|geleden|sinds|mag|kan|staat|gehad|gekregen|gezeten"
    "|werd|krijg|krijgt"
)
_WORDS = rf"(?: (?!(?:{_AFTER_THE_OFFENCE})\b)[^\W\d][\w'\-]{{0,24}}){{1,5}}"
_WHEN = r"(?: (?:in|on) (?:\w{3,9} )?\d{4}| twice)?"
_FOR_WHAT = rf"(?:{_WHEN} (?:of|for|to|voor|wegens|van|vanwege){_WORDS})?"
_FOR_AN_OFFENCE = (
    rf" (?:with|for|of|voor|wegens)(?: [\w\-]{{1,16}}){{0,3}}? {_OFFENCE}\b"
)
_TIME = (
    r"(?:[\w\-]{1,12}[ \-](?:years?|months?|weeks?|days?|nights?|hours|jaar|maanden"
    r"|weken|dagen|uur)'?|life|time|levenslang)"
)
_PRISON = "(?:a |the )?(?:federal |state |county )?(?:prison|jail)"
_PENALTY = "(?:prison|jail|probation|imprisonment|community service)"
_DUTCH_PENALTY = (
    "(?:voorwaardelijke )?(?:gevangenisstraf|celstraf|cel|taakstraf|werkstraf|tbs)"
)
_PRIOR = r"(?:(?:prior|previous|past|old|spent|unspent|criminal|minor|federal|\d{4}) )"

# The words that tie a statement to its subject.
_WAS = (
    r"(?:\b(?:was|were|been|got|am|is|being)|'m|'s)"
    r"(?: \w{2,10}ly| once| never| not| also| later| still| now| just){0,2} "
)
_WENT = rf"(?:{_WAS}|\b(?:went|sent|came|just|my|his|her) )"
_HAS = (
    r"\b(?:have|has|had|got|ve|received|with|facing|faces|my|his|her|after|despite"
    r"|following|because of|due to)(?: (?:an?|no|one|two|three|\d|several|multiple))? "
)
_IS_A = r"(?:\b(?:am|is|was|as)|'m|'s) an? "
_HAS_IN_DUTCH = (
    r"\b(?:heb|heeft|had|kreeg|ben|is|mijn|zijn|haar|draagt?|met|door)(?: (?:ik|hij|zij"
    r"|een|geen|nog|al|ook|helaas|eerdere|oude|vorig jaar|in \d{4})){0,4} "
)
_NO_TIE = r"\b"


def _statement(tie: str, *values: str) -> re.Pattern[str]:
    """One of the `values`, and the offence if it follows."""
    return re.compile(rf"{tie}(?P<value>(?:{'|'.join(values)})\b{_FOR_WHAT})")


_STATEMENTS = (
    _statement(
        _WAS,
        "convicted|found guilty|jailed|imprisoned|incarcerated|indicted|prosecuted",
        "arrested(?! by the (?!police))",
        f"sentenced(?: to {_TIME}(?: (?:in |of )?{_PENALTY})?)?",
        f"(?:charged|cautioned){_FOR_AN_OFFENCE}",
        "on (?:parole|bail|probation(?! (?:at|period|in my|with my)))",
        r"on the sex offenders?'? regist\w{2}|under house arrest",
    ),
    _statement(
        _NO_TIE,
        "(?:pleaded|pled|plead) (?:guilty|no contest)",
        f"(?:served|serving|spent|did|done|doing) {_TIME} (?:in {_PRISON}|behind bars)",
        f"(?:served|serving|did|done|doing) {_TIME}{_FOR_AN_OFFENCE}",
        "(?:served|did) time(?! [a-z]{4})",
        f"serv(?:ed|ing) (?:an?|my|his|her) (?:{_TIME} )?(?:prison |jail )?sentence",
    ),
    _statement(_WENT, f"(?:in|to|out of|released? from) {_PRISON}(?! to visit| break)"),
    _statement(
        _HAS,
        rf"{_PRIOR}{{0,2}}(?:\w{{3,12}} )?{_OFFENCE} (?:convictions?|record(?! n))",
        # A fraud charge is far more often one on a card.
        "(?:drug|theft|assault|criminal|felony|dui) charges?(?! on)",
        f"{_PRIOR}{{1,2}}convictions?",
        r"convictions?(?= for | (?:from|in) \d{4}| on my record)",
        "(?:criminal|police) (?:record|history|past|background)(?! check)",
        f"{_PRIOR}{{0,2}}(?:felony|felonies|misdemeanou?r|duis?|dwi)",
        f"(?:{_TIME} )?(?:suspended|prison|jail) sentence",
        f"{_TIME} (?:in |of )?{_PENALTY}(?! period)",
        "parole officer|probation officer",
    ),
    _statement(
        _IS_A,
        r"convicted \w{3,12}(?: offender| dealer)?|(?:registered )?sex offender",
        "felon|ex-(?:con|convict|offender)",
    ),
    _statement(
        _NO_TIE,
        f"(?:(?:voor|wegens){_WORDS} )?(?:tot {_TIME} {_DUTCH_PENALTY} )?"
        "(?:veroordeeld|gearresteerd|schuldig bevonden)(?! heeft| tot de | tot het )"
        f"(?: tot (?:een|{_TIME})(?: {_DUTCH_PENALTY})?(?: van {_TIME})?)?",
        f"(?:aangehouden|opgepakt|vervolgd|gezeten|vast){_FOR_AN_OFFENCE}",
        f"(?:{_TIME} )?in (?:de gevangenis|de cel(?! [a-z]\\d)|detentie|voorarrest)"
        "(?: gezeten)?",
        f"{_TIME} vastgezeten(?! in | op )|uit de gevangenis",
    ),
    _statement(
        _HAS_IN_DUTCH,
        "strafblad|veroordeling(?:en)?|(?:ex-)?gedetineerde?|enkelband",
        "(?:justitieel|crimineel) verleden",
        f"(?:{_TIME} )?(?!cel\\b){_DUTCH_PENALTY}(?: van {_TIME})?"
        "(?: gekregen| gehad)?",
    ),
)
# Its subject comes after it: "Convicted of theft in 2010, he now works as a cook".
_OPENING = re.compile(
    rf"(?P<value>(?:convicted|jailed|sentenced){_FOR_WHAT})[\w ]{{0,24}}, {SUBJECT}"
)
_SUBJECT = re.compile(SUBJECT)
_OWNER = re.compile(r"(?:my|his|her|mijn|zijn|haar) |as an? ")
# These put somebody else, or anybody, between the subject and the statement.
_ANYBODY = re.compile(
    r"\b(?:people|someone|somebody|anyone|anybody|person|those|about|how|whether|why"
    r"|what|that|who|if|it|they|mensen|iemand|wie|men|over|dat|hoe|waarom|wat|als)\b"
)

_KOREAN_OFFENCE = (
    "(?:(?:음주 ?운전|무면허 ?운전|[가-힣]{2,8}죄|[가-힣]{2,8} 혐의|[가-힣]{2,10} 위반"
    "|사기|절도|폭행|횡령|배임|상해|마약|도박|뺑소니|성범죄|성추행|강도|살인)"
    "(?:으?로)? )"
)
_KOREAN_TIME = r"\d{1,3} ?(?:년|개월)(?: \d{1,2}개월)?"
_KOREAN_PRISON = "(?:교도소|구치소|감옥)"
# Each ends before its verb, which shows that it is a fact about somebody.
_KOREAN_FACTS = (
    r"전과(?: ?\d{1,2}범|자(?=[이입라예인]))",
    "(?:전과(?: 기록)?|범죄 ?(?:경력|기록))(?=[가는도이은]? ?(?:있|없|남|때문))",
    "(?:유죄|징역형?|실형|금고형|벌금형|집행 ?유예|선고유예|기소유예)"
    f"(?: ?{_KOREAN_TIME})?(?:[에,] 집행 ?유예 ?{_KOREAN_TIME})?(?: 판결| 선고| 처분)?"
    "(?=형?[을를이]? ?(?:선고)? ?(?:받[았은고아으]|살[았고]|중|기간|확정[됐되]))",
    f"(?:{_KOREAN_PRISON}에서? )?(?:구속 ?)?"
    "(?:복역|수감|출소|가석방|보호 ?관찰|구속|기소|체포|입건)"
    "(?= ?(?:했|하[였셨고]|한 |중|됐|되[었어]|된 |후|으로 나))",
    f"{_KOREAN_PRISON}(?=에 (?:있|계[세시셨]|다녀|갔)|에서 나)",
)
_KOREAN_STATEMENT = re.compile(
    f"(?<![가-힣])(?:{_KOREAN_OFFENCE}?(?:{_KOREAN_TIME}(?:간| 동안|형?의)? )?"
    f"(?:{'|'.join(_KOREAN_FACTS)})|{_KOREAN_OFFENCE}"
    r"(?:처벌|벌금(?: ?\d{1,5}만 ?원)?)(?=[을를]? ?(?:받[았은]|냈|낸)))"
)
_KOREAN_ANYBODY = re.compile(r"[가-힣 ]{0,8}?(?:면\b|면요|사람|경우|자[는의가])")


def convictions_in(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Where the sentence states one of a person."""
    text, first, last, _ = sentence
    if not text[first:last].isascii():
        for match in _KOREAN_STATEMENT.finditer(text, first, last):
            is_general = _KOREAN_ANYBODY.match(text, match.end()) is not None
            if sentence.has_korean_subject(match.start(), is_general):
                yield match.span()
    if opening := _OPENING.match(text, first, last):
        yield opening.span("value")
    for statement in _STATEMENTS:
        for match in statement.finditer(text, first, last):
            if _is_of_a_person(sentence, match):
                yield match.span("value")


def _is_of_a_person(sentence: Sentence, statement: re.Match[str]) -> bool:
    if _OWNER.match(statement[0]):
        return True
    value_start = statement.start("value")
    subject_end = sentence.last_name_before(value_start)
    for subject in _SUBJECT.finditer(sentence.text, sentence.start, value_start):
        subject_end = max(subject_end or 0, subject.end())
    if subject_end is None:
        return False
    between = sentence.text[subject_end:value_start].removeprefix(", who")
    return not _ANYBODY.search(between)
