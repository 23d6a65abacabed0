"""Ways of speaking of a person that people keep for the famous: "invest like _".

They count for a listed name even where the writer says "I", as most requests do. In the
patterns, `_` stands for the name.
"""

import re

from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.passage import Passage, is_about_own_affairs

_ENDS = r"_(?!'s|s\b)"
_MAKERS = (
    "artists?|authors?|writers?|poets?|bands?|singers?|rappers?|musicians?|composers?"
    "|painters?|directors?|actors?|comedians?|thinkers?|books?|novels?|songs?|music"
    "|films?|movies?|artiesten|schrijvers|zangers|boeken|muziek|autoren|künstler|bücher"
    "|auteurs|artistes|livres|autores|artistas|libros"
)
# A model to follow, or a taste. These tell even of a single name.
_AS_A_MODEL = (
    rf"""\b(?:in\ the\ (?:style|voice|manner|spirit|vein)\ of|in\ de\ stijl\ van
        |im\ stil\ von|dans\ le\ style\ de|à\ la\ manière\ de|al\ estilo\ de
        |as\ if\ (?:it\ were\ )?(?:written|painted|narrated|sung|directed)\ by
        |(?:role-?play|pretend\ to\ be)(?:\ as)?)\ {_ENDS}""",
    rf"^\W{{0,3}}(?:i\ want\ you\ to\ )?act\ as\ {_ENDS}",
    r"_(?:-?esque|[\ \-]style\ \w|-inspired)",
    rf"\b(?:{_MAKERS})\ (?:like|similar\ to|zoals|als|wie|comme|como)\ {_ENDS}",
    rf"""\b(?:(?:i'm|i\ am|[ia]s)\ an?\ (?:\w{{3,8}}\ )?fan\ of
        |ben\ (?:\w{{3,6}}\ ){{0,2}}fan\ van|fan\ von
        |suis\ fan\ de|soy\ fan\ de)\ {_ENDS}""",
    rf"""\b(?:make|create|build|suggest|maak)\b[^.?!]{{0,30}}\b(?:playlist|afspeellijst)
        \ (?:with|of|featuring|met)
        \ (?:(?!\b(?:for|from|voor)\b)[^.?!]){{0,60}}{_ENDS}""",
    rf"""\bi\ (?:love|like|enjoy)\ _[.!,]\ [^.?!]{{0,30}}
        \b(?:similar\ (?:{_MAKERS})|should\ i\ (?:read|listen|watch))""",
    r"_(?:[이가의]|이랑|[와과])?\ ?비슷한\ (?:가수|작가|배우|노래|책|영화)",
    r"_\ ?(?:스타일|풍|말투)으?로",
)
_SKILLS = (
    "write|sing|rap|paint|draw|compose|invest|narrate|cook|dance|shoot|dribble|serve"
    "|swing|bat|bowl|train|play\\ (?:the\\ )?(?:guitar|piano|drums|bass|chess)"
)
_WRITINGS = (
    "essay|presentation|article|blog\\ post|quiz|trivia|facts|timeline|biography"
    "|documentary|lesson|lesson\\ plan|podcast|book\\ report|thesis|term\\ paper"
    "|werkstuk|spreekbeurt|presentatie|artikel|opstel|weetjes|referat|aufsatz|vortrag"
    "|exposé|dissertation|trabajo|ensayo|redacción|artículo"
)
# With "the" or "my" the matter is one that the writer and the person have in common.
_A_GENERAL_MATTER = (
    r"(?!(?:the|this|that|these|those|my|our|your|his|her|their|it|me|us|him|them|de"
    r"|het|dit|dat|deze|die|mijn?|ons|onze|zijn|haar|hem|das|den|der|dem|diese\w?"
    r"|mein\w{0,2}|unser\w{0,2}|mich|uns|l|l[ae]s?|ce|cet|cette|ces|mon|ma|mes|notre"
    r"|moi|nous|el|los|est[aeo]s?|mis?|nuestr[oa]s?)\b)\w"
)
# These need more of a name than a given one, which any friend may have.
_AS_A_SUBJECT = (
    rf"""\b(?:{_SKILLS})\b(?:(?!\b(?:to|for|with)\b)[^.?!]){{0,24}}
        \ like\ _(?:'s)?(?:[.?!,:]|$)""",
    rf"\b(?:workout|diet|solo|speech|monologue)\ like\ _|\binspired\ by\ {_ENDS}",
    rf"""\b(?:{_WRITINGS})(?:\ (?:outline|maken|houden|schrijven))?
        \ (?:about|on|over|über|sur|sobre)\ {_ENDS}""",
    rf"\b(?:timeline|biography)\ of\ {_ENDS}",
    rf"""\b(?:what\ (?:does|would)\ _\ (?:say|think|recommend)\ (?:about|of|on|for)
        |what\ (?:does|did)\ _\ (?:argue|believe|teach|mean)\ (?:about|by)
        |where\ does\ _\ stand\ on|wat\ (?:vindt|zegt|denkt)\ _\ (?:van|over)
        |wat\ bedoel(?:t|de)\ _\ met|standpunt\ van\ _\ over
        |was\ (?:sagt|denkt|hält)\ _\ (?:über|von|zu)|was\ meinte?\ _\ mit
        |que\ (?:pense|dit)\ _\ (?:de|sur)
        |qué\ (?:opina|piensa|dice)\ _\ (?:sobre|de))
        \ {_A_GENERAL_MATTER}""",
    rf"_'s?\ (?:position|stance|views?|policy)\ on\ {_A_GENERAL_MATTER}",
    r"""_'s?\ (?:[a-z]{2,12}\ )?(?:philosophy|teachings|method|main\ ideas|legacy|ethics
        |recipe\ for|net\ worth|worldview|writing\ style|investment\ strategy)\b""",
    r"_\ (?:once|famously)\ (?:said|wrote|put\ it)(?!\ at\b)",
    r"""\bhow\ did\ _
        \ (?:make\ h(?:is|er)\ (?:money|fortune)|get\ (?:so\ )?(?:rich|famous))\W?$""",
    r"\bwrite\ a\ (?:debate|rap\ battle)\ between\ (?:[^.?!]{3,30}\ and\ )?_",
    r"""\b(?:i'm|i\ am|i've\ been)\ (?:re)?reading\ (?:_'s\ |[^.?!]{3,60}\ by\ _)
        (?=[^\n]{0,80}\b(?:chapter|book|novel|read)\b)
        |\bfinished\ _'s\ [^\n]{3,60}\b(?:read|what)\ next""",
    r"""\bwaar\ gaat\ [^.?!]{3,40}\ van\ _\ over|\bworum\ geht\ es\ in\ _\ """,
    r"""_에\ (?:대한|관한)\ (?:발표|에세이|독후감|퀴즈|기사|전기|다큐)
        |_처럼\ [^.?!]{0,12}(?:하려면|하는\ 법|쓰려면|부르려면|되려면)""",
)
_MODELS = re.compile("|".join(_AS_A_MODEL), re.VERBOSE)
_SUBJECTS = re.compile("|".join(_AS_A_SUBJECT), re.VERBOSE)
_REQUESTS = re.compile(
    r"^\W{0,3}(?:give|tell|show|teach|break down|quiz|roast|latest|geef|vertel|gib"
    r"|erklär\w?|donne|fais|recomi[eé]nd\w{1,3}|dame)\b"
)
_FOR_SCHOOL = re.compile(
    r" (?:(?:for|voor) school|(?:for|in) (?:my )?(?:\w{3,10} )?class)\b"
)
# What any writer says of themselves, and what the news has too.
_OF_ANY_TEXT = re.compile(
    r"\b(?:i|me|my|myself|you|your|ik|mij|mijn|ich|mir|mein\w{0,2}|je|j|moi|mon|ma|yo|mi"
    r"|tengo|please|thanks|yesterday|today|this week|signed|bill|rates?"
    r"|(?:in|what|which) order|(?:in|as) a table|make a quiz)\b"
    r"|(?<![가-힣])(?:나|난|저|저는|나는|내가|제가) "
)
_OF_THE_TASK = re.compile(
    r"\b(?:essay|quiz|homework|playlist|presenting|report|plan|trabajo)\b"
    rf"|{_FOR_SCHOOL.pattern}|{_OF_ANY_TEXT.pattern}"
)
_OF_A_NAMESAKE = re.compile(
    r"\bnot the (?:famous|real)|\bno relation|\bnext door|\bsame name"
    r"|\bwhat time\b|\bwhere does _ live|\bdoes _ earn"
    r"|_ allowed\b|_'s blood\b|\b(?:reviewed|deleted|approved) by _"
)
# "A quiz about _ for the stag night", "an article about _, who retires".
_TELLS_WHO_IT_IS = re.compile(
    r"\b(?:for|at|on|voor|op|für|zu[mr]?|pour|para) (?:his|her|their|zijn|haar"
    r"|seine?\w?|ihre?\w?|s[oa]n?|su)\b"
    r"|_ (?:for|at|while|since|in the|voor|bij|für|pour|para) (?!kids|children|a \d)"
    r"|_ who\b|_(?:, | \()(?!(?:and|but|or|what|how|please|en|maar)\b)\w"
)


def is_framed(passage: Passage, *, is_a_full_name: bool) -> bool:
    around = passage.surroundings
    return bool(_MODELS.search(around) or (is_a_full_name and _SUBJECTS.search(around)))


def is_a_request(passage: Passage) -> bool:
    return passage.may_ask or _REQUESTS.search(passage.sentence) is not None


def holds_an_acquaintance(passage: Passage) -> bool:
    """Of a frame. The words of its task do not count."""
    if _TELLS_WHO_IT_IS.search(_FOR_SCHOOL.sub("", passage.sentence)):
        return True
    if is_about_own_affairs(_OF_THE_TASK.sub("", passage.surroundings)):
        return True
    return _has_a_private_sign(_OF_THE_TASK.sub("", passage.sentence), passage)


def tells_of_private_life(passage: Passage) -> bool:
    """By more than the words with which any writer tells of a request."""
    return _has_a_private_sign(_OF_ANY_TEXT.sub("", passage.sentence), passage)


def _has_a_private_sign(sentence: str, passage: Passage) -> bool:
    if is_about_own_affairs(sentence) or vocabulary.is_of_daily_life(sentence):
        return True
    return _OF_A_NAMESAKE.search(passage.surroundings) is not None
