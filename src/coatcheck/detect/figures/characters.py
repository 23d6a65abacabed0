"""Figures that no list holds. One short question shows them to be fiction or history.

A lone word identifies nobody, so it needs less evidence than a full name.
"""

import re

from coatcheck.detect.figures import vocabulary
from coatcheck.detect.figures.titles import Kind, is_listed_as, title_after_in, work_in
from coatcheck.detect.ordinary.lists import has_known_name

# In these, `_` stands for the name.
_ASKS = re.compile(
    r"\W{0,3}(?:(?:in|on) [^,?]{0,40}?,? ?)?\b(?:who|what|when|where|which|why|how|does"
    r"|did|(?:is|will) there|(?:the )?(?:actor|actress|voice|cast|(?:girl|guy) who))"
)
_CAST = re.compile(
    r"\b(?:who|actor|actress|girl|guy|that)\b.{0,30}?\b(?:play(?:s|ed)?|voice[sd]"
    r"|portray(?:s|ed))(?: the (?:role|part) of|(?: [\w.]{1,12}){0,2}) _"
    r"|\b(?:was|is) (?:\w{4,12} )?cast as _"
    r"|\bvoice (?:of|for) _|\b_'s voice (?:in|on)\b"
)
_IN_SOME_WORK = re.compile(
    r"_(?:'?s? (?:mom|mum|dad|mother|father|sister|brother|wife|husband|son|daughter"
    r"|girlfriend|boyfriend))? (?:in|on) (?:the [a-z'\d]{1,12} [a-z]|(?!the\b)[a-z])"
)
_ACTS_ON_TELEVISION = re.compile(
    r"(?:who|what character) (?:did|does) _ (?:play|voice) on (?:the )?\*\W?"
)
_ACTING = re.compile(r"\b(?:actor|actress|portray\w{0,2}|voice[sd]|role of)\b")
_FICTION = re.compile(
    r"\b(?:episodes?|season \d|characters?)\b|\b(?:in|on|from|of) the (?:movie|film"
    r"|novel|musical|bible|anime|manga|cartoon|sitcom|comics|tv show|tv series)\b"
    r"|\b(?:israelites|pharaoh|pharisees|disciples|apostles|(?:old|new) testament)\b"
    r"|\b(?:gospel|epistle|book) of _"
)
_PLOT = re.compile(
    r"\b(?:die[sd]?|kill(?:s|ed)?|marr(?:y|ies|ied)|happen(?:s|ed) to|ends? up|betray"
    r"\w{0,2}|appear\w{0,2}|come back|find out|become|turn|meet|kiss|get together"
    r"|break up|pregnant|father|mother|real name|last name|shoot|murder\w{0,2}"
    r"|defeat\w{0,2}|fight|survive|leave|lose|represent|symboli[sz]e|propose|powers?"
    r"|(?:have|has) (?:a|her|the) baby"
    r"|start dating|fall in love|cheat|arrested"
    r"|who (?:is|was) _ (?:in|on|from))\b"
)
_PLOT_AS_IT_HAPPENS = re.compile(
    r"\bdoes _ (?:die|kill|marry|end up with|fall in love|get (?:pregnant|shot|killed)"
    r"|betray|kiss|first appear)\b|\bwhat happens to _"
)
_IN_AN_EPISODE = re.compile(
    r"\b(?:episode|season) (?:\w{1,12} ){0,2}?do(?:es)? _ (?:die|appear|come|leave|get"
    r"|return|find|kill|marry|become|meet)\b"
)
# Only in a story is a death told in the present tense.
_AS_IT_HAPPENS = re.compile(
    r"\bdoes _ (?:die|get killed|end up with|become an? (?:vampire|werewolf|witch))\b"
    r"|who kills _|\bwho does _ (?:kill|marry)\b"
    r"|\bwhen do (?:_ and \w{2,12}|\w{2,12} and _) (?:first kiss|kiss|start dating"
    r"|get back together|break up)\b"
)
# A story is told in the present, and its audience in the past.
_OF_A_STORY = re.compile(r"\b(?:does|do|is|are)\b(?! _ \w{2,12}ing\b)|_'s \w")
_INSIDE_A_WORK = re.compile(r"\b(?:in|on|from|(?:end|start|beginning) of) (?:the )?\*")
# Where only the title of a work can stand, however like a name it is.
_AS_A_TITLE = re.compile(
    r"\b(?:(?:seasons?|episodes?)(?: \d{1,2})?|cast|plot|remake|sequel|prequel"
    r"|soundtrack|theme song) (?:of|to) _(?!'s)|_ season \d(?!\d\d)"
    r"|\bthe (?:movie|film|novel|musical|sitcom|tv show|tv series) _"
    r"(?:\??$| (?:filmed|about|based|come out|set in|take place)\b)"
)
_AS_A_SHORT_TITLE = re.compile(
    r"\bwhere (?:was|is) _ filmed\b|\b(?:author|narrator|setting) of _(?!'s)"
    r"|\bplay(?:s|ed) the [a-z ]{3,20} (?:in|on) (?:[a-z]{2,12} and )?_(?!'s)"
    r"|\b(?:battle|siege|treaty|kingdom|king|ruler|emperor) of _(?!'s)"
)
# The name is in the title of the show that is asked about.
_IN_THE_SHOW = re.compile(
    r"who (?:(?:plays|played|voices|voiced) (?!drums|bass|guitar|piano|keys|goal)"
    r"(?:[\w.']{1,12} ){1,4}|stars |starred "
    r"|(?:are|is) the (?:main )?characters? )(?:in|on) "
    r"(?:(?!(?:with|by|for|to|at|after|before|like|place|front|behalf)\b)[\w']{1,12} )"
    r"{0,4}_(?!'s)(?![\w ]{0,40}\b(?:team|band|side|squad|class|play|show)\b)"
)
# A search for a series needs no question word.
_OF_A_SERIES = re.compile(
    r"(?:[a-z]{1,12} ){0,4}_(?: (?!is|was|has|watch|saw|and)[a-z]{1,12}){0,4}"
    r" (?:season \d{1,2} episode \d{1,2}|(?:season \d{1,2} )?how many episodes)\W?"
)
_IN_A_TITLE = re.compile(
    r"\b(?:(?:sings|sang|wrote|directed|of|in|is|was) the (?:song|movie|film|novel"
    r"|musical|poem|hymn)|lyrics (?:to|of)|who (?:originally )?(?:sings|sang))"
    r"(?: (?!(?:with|by|for|to|and|at|about|after|before|like|that|of)\b)[\w']{1,12})"
    r"{0,4} _(?!'s)"
)
_RULER_OR_GOD = re.compile(
    r"\b(?:emperor|empress|pope|pharaoh|tsar|czar|caliph|shogun|goddess|god|king"
    r"|queen|saint) _|\b_ (?:ii|iii|iv|vi{1,3}|ix|xi{1,3}|xiv|xvi{0,3}|the great)\b"
)
_RULES_OR_FIGHTS = re.compile(
    r"_ (?:conquer|invade|besiege|annex|abdicate|reign|colonize|excommunicate)e?d?\b"
    r"|\b(?:conquered|invaded|besieged|overthrown|crowned|excommunicated) by _"
    r"|_'s (?:army|armies|troops|reign|empire|dynasty|throne|conquests?|invasion)\b"
    r"|\b(?:reign|armies|army|troops|conquests?) of _|\b(?:dynasty|empire) did _"
)
_LONG_AGO = re.compile(
    r"\b(?:in|during) (?:the )?1[0-8]\d\ds?(?![\w:.,]\w)"  # "after 1730" may be a time
    r"|\b(?:in|by|until|since|after|before|during) (?:the )?"
    r"(?:\d{1,4} (?:bce?|ad)\b|1?\d(?:st|nd|rd|th) century)"
)
_ONLY_IN_HISTORY = re.compile(
    r"\b(?:(?:what|which) battle|siege|empire|dynasty|emperor|sultan|throne|treaty"
    r"|imperialism|reformation|crusades?|papal|mongols?|ottomans?|assassinated)\b"
)
_OF_SCRIPTURE = re.compile(
    r"\b(?:(?:did|does|was) (?:jesus|god)|the lord|angel of|prophets?|the ark"
    r"|missionary journey|promised land|burning bush|the whale|lion'?s'? den|canaan"
    r"|galilee|judea|babylon|nineveh|sodom|jericho|philistines|goliath|corinthians"
    r"|ephesians|galatians|thessalonians|gentiles|epistles?|birthright|crucified"
    r"|concubines?|ravana?|pandavas|kauravas|incarnations?)\b"
    r"|\b(?:wives|tribes?) of _"
)
_IN_PROFESSIONAL_SPORT = re.compile(
    r"\b(?:super ?bowls?|world (?:series|cups?)|stanley cups?|nba|nfl|nhl|mlb|ncaa|ipl"
    r"|(?:premier|champions) league|la liga|serie a|bundesliga|fa cup|wimbledon"
    r"|for (?:arsenal|chelsea|liverpool|tottenham|barcelona|real madrid|juventus"
    r"|man(?:chester)? (?:united|utd|city))"
    r"|grand slams?|olympics|ballon d'or|heisman|wrestlemania|hall of fame)\b"
)
_OF_FANS = re.compile(
    r"\b(?:bet(?:s|ting)?|pool|party|sweep\w{0,6}|tickets?|jersey|shirt|squares|draw"
    r"|school|junior|youth|special|money|bracket|predict\w{0,4}|xbox|2k\d{0,2})\b"
)
_COMPETES = re.compile(
    r"_ (?:(?:last|first|ever) )?(?:w[io]n|wins|los[et]|beat|score[ds]?|played for"
    r"|play(?:ed)? in|qualif(?:y|ied)|reach(?:ed)?|drafted|inducted)\b"
    r"|\b(?:scored|won) by _"
)
_IN_THE_PAST = re.compile(r"\b(?:did|was|were)\b|[a-z]ed\b")
# A real person plays games and school plays.
_OF_AMATEURS = re.compile(
    r"\b(?:school|(?:semi|quarter)?-?finals?|round|match|game(?! show)|tournament"
    r"|tennis|chess|singles|doubles|mixed|league|cup|court|board \d|heat|group|pool"
    r"|bracket|draw|playoffs?|championships?|(?<!_ )open|squash|badminton|padel|golf"
    r"|darts|snooker|poker|next(?! episode| movie)|against|party|rehearsal|choir"
    r"|wedding|pageant|nativity|role-?play|video|recording|podcast|production|club"
    r"|pitch(?! perfect)|quarters|semis|(?:is|was) away)\b"
)
# They make or watch a show, and have tastes.
_OF_AN_AUDIENCE = re.compile(
    r"\b(?<!up )(?<!love )with _|\b(?:favou?rite|opinion|costume)\b"
    r"|\b_ (?:write|direct|edit|make|play|watch|see|like|love|want|pick|say|think|read"
    r"|prefer|choose|recommend|miss|finish|stop|enjoy|hate|know|feel|quote|review"
    r"|start(?! dating)|audition|work|own|buy)\b"
)
# What follows is a title, in which only these tell of the writer.
_AFTER_A_CAST = re.compile(r"(?<=[_a-z] [io]n )[^_]{1,60}$")
_NOT_IN_A_TITLE = re.compile(
    r"\b(?:my|our|your|[a-z]{3,6}day|to(?:morrow|night)|class|office|meeting|shift)\b"
    r"|[,.?!] |\d[:/]|\b(?:last|next|this) "
)
_ASKS_WHO_ACTS = re.compile(r"\W{0,3}who (?:play(?:s|ed)|voice[sd]|portray(?:s|ed)) ")


def _is_professional(sentence: str) -> bool:
    if not _IN_PROFESSIONAL_SPORT.search(sentence):
        return False
    return _OF_FANS.search(sentence) is None


def _is_of_real_life(sentence: str) -> bool:
    return bool(_OF_AMATEURS.search(sentence) or _OF_AN_AUDIENCE.search(sentence))


def is_known_by_its_place(written: str, sentence: str) -> bool:
    """Whether only a character, a title, a ruler or a professional can stand where the
    name does. `sentence` is in lower case, with `_` for the name."""
    if not _ASKS.match(sentence):
        return written.isalpha() and _OF_A_SERIES.fullmatch(sentence) is not None
    if written.isalpha() and _is_of_history_or_sport(written, sentence):
        return True
    return written.isascii() and _is_a_character(written, sentence)


def without_fiction(sentence: str) -> str:
    """Without a work's title, and what any plot has, neither of which tells of the
    writer."""
    if work := work_in(sentence):
        plain = work.removed_from(sentence)
        is_a_plot = work.kind is Kind.WORK or " on *" in plain
        return vocabulary.OF_ANY_LIFE.sub("", plain) if is_a_plot else plain
    if not _ASKS_WHO_ACTS.match(sentence):
        return sentence
    if title := title_after_in(sentence):
        return title.removed_from(sentence)
    rest = _AFTER_A_CAST.search(sentence)
    if not rest or _NOT_IN_A_TITLE.search(rest[0]):
        return sentence
    return sentence[: rest.start()] + vocabulary.IN_ANY_TITLE.sub("", rest[0])


def _is_a_character(written: str, sentence: str) -> bool:
    work = work_in(sentence)
    plain = work.removed_from(sentence) if work else without_fiction(sentence)
    if work and _ACTS_ON_TELEVISION.fullmatch(plain):
        return not is_listed_as(work.key, Kind.STAGE)
    if _is_of_real_life(plain):
        return False
    if _AS_A_TITLE.search(sentence) or _IN_THE_SHOW.match(sentence):
        return True
    is_cast = _CAST.search(sentence) is not None
    if not written.isalpha():
        if work and _IN_AN_EPISODE.search(plain):
            return True
        if work and _AS_IT_HAPPENS.search(plain):
            return not is_listed_as(work.key, Kind.STAGE)
        is_role = work or _IN_SOME_WORK.search(sentence) or _ACTING.search(sentence)
        return is_cast and bool(is_role)
    if is_cast or _FICTION.search(sentence) or _IN_A_TITLE.search(sentence):
        return True
    if _AS_IT_HAPPENS.search(sentence) or _AS_A_SHORT_TITLE.search(sentence):
        return True
    if not work:
        return bool(_PLOT_AS_IT_HAPPENS.search(sentence) and title_after_in(sentence))
    is_inside = work.kind is Kind.WORK and _INSIDE_A_WORK.search(plain)
    is_told = is_inside and _OF_A_STORY.search(plain)
    return bool(is_told or _PLOT.search(plain))


def _is_of_history_or_sport(written: str, sentence: str) -> bool:
    """Whether a lone name is a ruler's or a professional's, or is dated long ago."""
    if _is_professional(sentence) and _COMPETES.search(sentence):
        return True
    if not _IN_THE_PAST.search(sentence) or _is_of_real_life(sentence):
        return False
    if _OF_SCRIPTURE.search(sentence) and is_listed_as(written, Kind.SCRIPTURE):
        return True
    if _ONLY_IN_HISTORY.search(sentence) and not has_known_name(written):
        return True
    signs = _RULER_OR_GOD, _RULES_OR_FIGHTS, _LONG_AGO
    return any(sign.search(sentence) for sign in signs)
