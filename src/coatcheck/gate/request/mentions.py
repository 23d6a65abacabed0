"""Reads the words around a sensitive value: whose it is, and why it was written."""

import re
from enum import Enum, auto

_SENTENCE_REACH = 240
_MESSAGE_REACH = 600
_SENTENCE = re.compile(r'(?:[^.!?\n"\\|\t]++|\.(?=\d))++[.!?]?')


def _words(spaced: str, korean: str = "(?!)") -> re.Pattern[str]:
    """English and Dutch match as whole words; Korean takes endings, so anywhere."""
    return re.compile(rf"\b(?:{spaced})\b|{korean}", re.VERBOSE)


_THE_WRITER = _words(
    r"""i|im|ive|my|myself|(?<!tell\ )(?<!give\ )(?<!show\ )(?<!help\ )me
    |ik|mij|mijn|m'n|mn""",
    r"(?<![가-힣])(?:저[는도의]?|제가?|나는|난|내가?|전)(?![가-힣])",
)
_JUST_SAID_OF_THE_WRITER = re.compile(
    r"\b(?:i'?m|i am|i have|i take|ik (?:ben|heb|slik|gebruik))(?: an?| on| een)? \Z"
)
# Korean leaves the subject out, and so does chat. These tell of the writer's own state.
_OWN_STATE = _words(
    r"^\W*(?:(?:just|recently|currently|also)\ )?(?:taking|diagnosed|slik)",
    r"[는은인]데|중[이입인]|있[어으고습]|받[았고]|걸[려렸]|라서?\b|도\ [되돼괜]",
)
_RELATIONS = r"""wife|husband|partner|spouse|sons?|daughters?|mother|father|mum|mom|dad
    |parents?|child|children|kids?|baby|toddler|brother|sister|grand\w+|aunt|uncle
    |cousin|niece|nephew|\w*friend|fianc\w+|ex|colleague|co-?worker|boss|manager
    |neighbou?r|roommate|tenant|student|pupil|employee|patient|client|customer|caller
    |member|applicant|user|vrouw|man|zoon\w*|dochter\w*|moeder|vader|ouders?|kind\w*
    |broer|zus|opa|oma|oom|tante|neef|nicht|vriend\w*|collega|baas|buur\w+|huurder
    |leerling|medewerker|pati[eë]nte?|cli[eë]nte?|klant"""
_SOMEBODY_ELSE = _words(
    rf"""he|she|him|his|her|they|their|your|you\ still|hij|zij|ze|hem|haar|hun|uw|jouw
    |mrs?|ms|meneer|mevrouw|dhr|mw
    |(?<!in\ )(?<!bij\ )(?:my|our|the|this|that|mijn|m'n|mn|onze|ons|de|het|deze|die)
      (?:\ [\w\-]+)?\ (?:{_RELATIONS})
    |(?:an?|een)\ (?:friend|colleague|employee|tenant|vriend\w*|collega|medewerker)
    |(?:our|onze)\ \w+\ (?:has|is|was|takes|heeft|slikt)""",
    r"""남편|아내|와이프|아들|딸[이은의아]|어머[니님]|아버[지님]|엄마|아빠|부모|할머니|할아버지
    |아이[가는의]|아기|동생|언니|누나|오빠|형[이은]|친구|동료|직원|상사|이웃|고객|그[녀분]
    |(?<!선생)님[이은께]|\ 씨[가는]""",
)
_ASKS = _words(
    r"""^\W*(?:(?:so|and|but|please|dus|en|maar)\W+)?(?:what|whats|which|how|why|when
      |is|are|am|can|could|should|may|will|would|do|does|any|explain|describe|tell|give
      |list|compare|suggest|recommend|summari[sz]e|help|wat|welke?|hoe|waarom|wanneer
      |kan|kun|mag|moet|zijn|leg|vertel|geef|noem)
    |any\ (?:tips|ideas)|help|give\ me|(?:can|should|may)\ i
    |is\ (?:it|that|this)|(?:mag|kan|moet)\ ik|wonder\w*
    |(?:which|what|welke?)\ (?!is|was)\w++\ (?:is|are|can|should|zijn|kan|mag)
    |(?:need|want)\ (?:some\ )?tips|wil\ (?:graag\ )?(?:weten|tips)
    |want\ to\ know|advice|advies|vraag\ me\ af""",
    r"\?|나요|까요|가요|[을할될]까|알려\s?[주줘]|추천|설명해|궁금|어떻게|어떡",
)
_WELLBEING = _words(
    r"""eat\w*|drink\w*|foods?|diet\w*|meals?|breakfast|lunch|dinner|snacks?
    |recipes?|alcohol|dos(?:e|es|age)|\d*\ ?mg|pills?|medic\w+|drugs?|supplements?
    |vitamins?|painkillers?|vaccin\w+|symptoms?|side\ effects?|interact\w*|treat\w*
    |cure\w*|therap\w+|doctor|surgery|pain\w*|blood|sugar|sleep\w*|exercis\w+|workouts?
    |sports?|fly|weight|pregnan\w+|breastfe\w+|risk\w*|gluten|lactose|caffeine|coffee
    |danger\w*|serious|normal|worr\w+|avoid|cope|coping|worse|recover\w*
    |contagious|fast|fasting|pray\w*|halal|kosher|haram|sin|allowed|permitted|forbidden
    |ramadan|lent|sabbath|worship|faith|religio\w+|come\ out|coming\ out|dating|marry
    |discriminat\w+|rights|disclose|expung\w+|visa|background\ check|employer
    |slik\w*|eten|drinken|dieet|voeding|ontbijt|recept\w*|dosis|dosering
    |pil\w*|medicijn\w*|\w*pijn\w*|bijwerking\w*|klachten|symptom\w+|behandel\w+
    |\w*arts|dokter|bloed\w*|suiker|slap\w+|sporten|vliegen|\w*rijden|reizen|zwanger\w*
    |veilig|gevaarlijk|kwaad|risico\w*|ernstig|normaal|zorgen|vermijd\w*|omgaan
    |combin\w+|vasten|bidden|toegestaan|geloof|uit\ de\ kast|vog|werkgever|rechten""",
    r"""먹|마[셔시실]|복용|음식|식단|식사|영양제|용량|부작용|증상|치료|병원|의사|수술|통증|혈[당압]
    |운동|임신|접종|안전|위험|괜찮|정상|관리|조심|주의|피해야|금식|단식|기도|예배|제사|허용|커밍아웃
    |차별|취업|비자|어떻게\s?(?:해야|하면|하죠)|어떡|조언""",
)
# Without a topic of its own, such a question is about what the writer has just said.
_REFERS_BACK = _words(
    r"""i|me|my|it|that|this|ok|okay|safe|recommend|help\w*|tips|advice|ik|mij|mijn|dat
    |dit|daar\w+|er\w+|advies|aan\ te\ raden""",
    r"[되돼][나요]|좋[을은]|해야|추천",
)
_IN_PASSING = _words(
    r"""sorry|by\ the\ way|btw|anyway|so|because|was\ off|in\ hospital|trouwens|excuses
    |overigens|dus|omdat|vanwege""",
    r"죄송|때문|참고로|입원|그건\ 그렇고",
)
_OTHER_BUSINESS = _words(
    r"""order\w*|refund\w*|deliver\w*|parcel|package|invoice|bill|payments?|account
    |subscription|booking|ticket|cancel\w*|reschedul\w+|deadline|extension|discount
    |warranty|password|e-?mail|letter|bestel\w*|pakket\w*|bezorg\w*|lever\w+|factuur
    |betal\w+|terugbetal\w+|retour\w*|abonnement|annule\w+|opzeg\w+|uitstel|korting
    |wachtwoord|brief|meeting|manual|send|unsubscribe|name|address|translate|rewrite
    |code|script|python|java\w*|sql|excel|server|router|printer|laptop|wi-?fi|install\w*
    |kubernetes|docker|git|login|log\ in|vergadering|stu(?:ur|ren)|adres|verta\w+""",
    "주문|환불|배송|택배|결제|반품|교환|취소|예약|계정|구독|해지|할인|메일|회의|번역|코드|설치",
)
_SUPPOSES = _words(
    r"if|when|whether|people|patients|those|als|indien|wanneer|mensen",
    r"경우|분들|환자|[다라으]면",
)

# What was taken in an overdose is part of the danger.
_TAKEN = r"(?:(?:of|on|with|van|aan|my|his|her|the|mijn|zijn|haar)\ ){0,2}\w++"
_ALWAYS_ACUTE = rf"""suicid\w+|self[\-\ ]?harm\w*|kill\ myself|want\ to\ die
    |overdos\w+(?:\ {_TAKEN})?|(?:[가-힣]{{1,12}}\ )?과다\s?복용
    |zelfmoord\w*|zelfdoding|dood\ wil|죽고\ ?싶
    |su[iï]cid\w+|zelfbeschadiging|automutilatie|자살|자해"""
_ACUTE_IF_NOW = rf"""heart\ attack|cardiac\ arrest|stroke|anaphyla\w+|sepsis
    |(?:epileptic\ )?seizures?|diabetic\ coma
    |(?:(?:took|taken|swallowed)\ too\ m(?:any|uch)|swallowed\ (?:\d++|all))\ {_TAKEN}
    |te\ ?veel\ {_TAKEN}\ (?:geslikt|ingenomen|gespoten)
    |chest\ pains?|asthma\ attack|panic\ attack|poisoning|hypoglyc\w+|ketoacidosis
    |embolism|hartaanval|hartinfarct|hartstilstand|beroerte|herseninfarct|anafyla\w+
    |epileptische\ aanval|astma-?aanval|paniekaanval|pijn\ op\ de\ borst|vergiftiging
    |심장\s?마비|심근\s?경색|심정지|뇌졸중|뇌출혈|뇌경색|아나필락시스|발작|저혈당|호흡\s?곤란|흉통"""
_DANGER = re.compile(
    rf"(?:\b(?:an?|een)\ )?(?:(?P<always>{_ALWAYS_ACUTE})|{_ACUTE_IF_NOW})", re.VERBOSE
)
_IS_SPEECH = _words(
    r"i|im|my|am|is|are|feel\w*|having|has|took|you|ik|mijn|ben|bent|heb|heeft|voel\w*",
    r"(?:요|다|어|아|야|까|데|해)(?![가-힣])",
)
_IS_NOW = _words(
    r"""now|just|having|think|might|help|going\ into|nu|net|krijgt?|denk|volgens\ mij
    |hulp""",
    r"지금|방금|갑자기|같[아은습]|왔|도와",
)
_IS_PAST = _words(
    r"""had|was|were|since|after|ago|last|history|recover\w*|died|diagnos\w+|risk
    |(?:19|20)\d\d|gehad|sinds|na|geleden|vorige?|herstel\w*|overleden""",
    r"작년|지난|전에|후[에로]|병력|진단|입원|수술|었[었던]|적이",
)


class Mention(Enum):
    GENERAL = auto()  # a question that is about nobody
    OWN_QUESTION = auto()  # the writer's, who asks about it
    OWN_REMARK = auto()  # the writer's, with no question
    PRIVATE = auto()  # somebody else's, or said in passing


class Surroundings:
    """The sentence that holds a value, and those near it, in lower case."""

    def __init__(self, text: str, start: int, end: int) -> None:
        first = max(start - _MESSAGE_REACH, 0)
        nearby = text[first : end + _MESSAGE_REACH]
        self.start = start
        self.end = end
        self._sentences = []
        for match in _SENTENCE.finditer(_plain(nearby)):
            self._sentences.append(match[0])
            if match.start() < end - first and match.end() > start - first:
                self.start = min(self.start, first + match.start())
                self.end = max(self.end, first + match.end())
        self.start = max(self.start, start - _SENTENCE_REACH)
        self.end = min(self.end, end + _SENTENCE_REACH)
        self._before = _plain(text[self.start : start])
        self._sentence = _plain(text[self.start : self.end])

    @property
    def is_of_somebody_else(self) -> bool:
        if _JUST_SAID_OF_THE_WRITER.search(self._before):
            return False
        return _SOMEBODY_ELSE.search(self._sentence) is not None

    @property
    def is_supposed(self) -> bool:
        return _SUPPOSES.search(self._sentence) is not None

    def mention(self) -> Mention:
        sentence = self._sentence
        if self.is_of_somebody_else:
            return Mention.PRIVATE
        if not _THE_WRITER.search(sentence):
            if any(map(_SOMEBODY_ELSE.search, self._sentences)):
                return Mention.PRIVATE
            if not _OWN_STATE.search(sentence):
                # After a colon, it is a text to work on: "Summarise this: ...".
                is_general = _ASKS.search(sentence) and ":" not in sentence
                return Mention.GENERAL if is_general else Mention.PRIVATE
        questions = [each for each in self._sentences if _ASKS.search(each)]
        if any(map(self._is_about_it, questions)) or self._tells_of_danger():
            return Mention.OWN_QUESTION
        if any(map(_OTHER_BUSINESS.search, self._sentences)):
            return Mention.PRIVATE
        return Mention.OWN_REMARK

    def dangers(self) -> list[tuple[int, int]]:
        """Where the sentence has words of immediate danger."""
        sentence = self._sentence
        if not _IS_SPEECH.search(sentence):
            return []
        is_now = _IS_NOW.search(sentence) or not _IS_PAST.search(sentence)
        return [
            (self.start + match.start(), self.start + match.end())
            for match in _DANGER.finditer(sentence)
            if is_now or match["always"]
        ]

    def _is_about_it(self, question: str) -> bool:
        if _OTHER_BUSINESS.search(question):
            return False
        if _WELLBEING.search(question):
            return True
        is_aside = _IN_PASSING.search(self._sentence)
        return not is_aside and _REFERS_BACK.search(question) is not None

    def _tells_of_danger(self) -> bool:
        matches = map(_DANGER.search, self._sentences)
        return any(match and match["always"] for match in matches)


def names_a_danger(term: str) -> bool:
    return _DANGER.search(_plain(term)) is not None


def _plain(text: str) -> str:
    """Of the same length, so that offsets hold."""
    return text.replace("İ", "i").lower().replace("’", "'")
