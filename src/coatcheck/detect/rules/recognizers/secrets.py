"""Passwords, keys and connection strings."""

import re

from coatcheck.detect.dictionary import is_ordinary_word
from coatcheck.detect.rules.recognizer import Recognizer, words

_PLACEHOLDER = re.compile(
    r"""(?ix) \$\{?[a-z_]+\}? | \{+\s?[a-z_.]+\s?\}+ | <[a-z_\- ]+>? | %\(?\w*\)?s
    | (?:\{[a-z_.]{1,40}\}[:@/_\-]?){2,4} | \$\{[a-z_.]{1,40}\(.*
    | \[(?:hidden|redacted|filtered)\] | [*x.•#_\-]+
    | (?:your|my|the)[_\-]?(?:api|access|secret)?[_\-]?(?:key|token|password|secret)
      (?:[_\-]here)?
    | none|null|nan|nil|true|false|undefined|str|string|text|bytes|bool|boolean|required
    | optional|password|secret(?:str|bytes)?|token|n?(?:var)?char|character|bytea"""
)
_FORMAT = r"[<>^]?0?\d{0,2}(?:\.\d)?[dsfx]"
_FIELD = rf"\{{[a-z_][\w.]{{0,40}}(?:\[\d\])?(?:![rs])?(?::{_FORMAT})?\}}"
# In `{pin:04d}`, the format reads as the value of `pin`.
_FORMAT_STRING = re.compile(
    rf"(?:(?=.{{0,60}}[:!\[])(?:{_FIELD}[\-_]?){{1,4}}|{_FORMAT}\}})"
    r"""(?:["'](?:\.format\([a-z_=, ]{0,60}\)?)?)?"""
)
_CODE = re.compile(
    r"[A-Za-z_]+(?:\.[A-Za-z_]+)+|[A-Za-z_.]+[(\[].*|[A-Za-z]+(?:_[A-Za-z]+)+"
    r"|[a-z]+(?:[A-Z][a-z]+)+|\W+"
)
_CONTRACTION = re.compile(
    r"(?i)[a-z]{2,6}n't|(?:it|that|t?here|what)'s|(?:i|we|you)'(?:ve|ll|re)"
)
# After "Password:", these open a rule or a hint.
_OPENS_A_HINT = frozenset(
    """must should your the click enter minimum least moet minimaal klik""".split()
)
# With one of these, the words after "Password:" describe it, or go on to other things.
_DESCRIBES = re.compile(
    r"""(?ix) \b(?:pass\w{0,6}|wachtwoord\w{0,2}|characters|tekens|user\w{0,4}|login
    |account|e-?mail|field|string|value|default|required|optional|reset|forgot\w{0,3}
    |same|sent|see|not?|none|if|is|was|when|than|niet|zie)\b"""
)
_JOINS = re.compile(r"(?i) (?:and|or|for|with|en|of|voor)\b")
_KINDS_OF_SECRET = frozenset("key code pin hash credential credentials".split())
_GRAMMAR = frozenset(
    """a an the my your our his her its their it i we you to in on at by from as but so
    too very just still also now again always never every all more about since after
    before over out up being due though because today yesterday really pretty quite way
    de het een mijn uw je ik al nog te op bij aan naar om maar dus erg heel weer nu geen
    sinds wel ook altijd steeds""".split()
)
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)|pwd?|wachtwoord|ww|toegangscode|비밀 ?번호|비번"
    r"|패스워드|암호)"
)
_PASSWORD_WORDS = words(
    "pass*, pw, pwd, wachtwoord*, ww, toegangscode, 비밀 번호, 비번, 패스워드, 암호"
)
_INNER = r"[!#-&(-_a-~]"
# Between two such characters, a quotation mark neither opens nor closes a string.
_INNER_QUOTE = r"""[0-9A-Za-z!#$%&*@]["'`][0-9A-Za-z!#$%&*@]"""
_UNQUOTED = (
    r"[!#-&(-+\-/-:<-_a-~]"
    rf"(?:(?:{_INNER}*{_INNER_QUOTE})+{_INNER}*|{_INNER}+)"
    r"[!#-&*+\-/-9=@-Z^_a-z}~]"
    r"""(?:[(\[]["']\w*)?"""  # so that the check sees code, as in `form["pw"]`
    r"(?:'(?:t|s|ve|ll|re)\b)?"  # or a whole word, as in "don't"
)
_KEY = (
    r"(?:api|access|secret|private|licen[sc]e|auth|refresh|bearer|client|signing"
    r"|account|encryption)[ _\-]?(?:key|token|secret)|secret|token|api ?키|토큰|sleutel"
)

_STATES = re.compile(
    r"""(?ix) \w+(?:ed|ing|ble|less|lijk|baar|ly) | (?:in|un|on|ge|ver)\w+
    |wrong|correct|right|valid|fine|good|weak|strong|short|long|empty|blank|gone|lost
    |stolen|broken|forgotten|reset|same|different|safe|secure|okay|there|here|below
    |above|what|this|that|hidden|shown|sent|simple|easy|hard|case|mandatory|necessary
    |temporary|private|ready|done|used|something|work|login|continue
    |fout|foutief|goed|juist|kwijt|leeg|zwak|sterk|kort|lang|hetzelfde|anders|nodig
    |veilig|niet|aangepast|bekend|hier|daar"""
)
_INTERPOLATION = re.compile(r"\$?\{[A-Za-z_.]{1,60}[(\[].*[)\]]\}")
_DIGIT = re.compile(r"\d")
_LETTER = re.compile("[A-Za-z]")
_DIGIT_OR_CAPITAL = re.compile("[0-9A-Z]")
_TWO_SMALL_LETTERS = re.compile("[a-z]{2}")
_MEETS_PASSWORD_RULES = re.compile(r"[!#$%&*]|^[A-Z].*\d$")


def is_secret(value: str) -> bool:
    """Whether it is a real value, unlike `${PASSWORD}` or `****`."""
    return not _PLACEHOLDER.fullmatch(value) and not _FORMAT_STRING.fullmatch(value)


def _is_assigned_secret(value: str) -> bool:
    is_other_text = _CODE.fullmatch(value) or _CONTRACTION.fullmatch(value)
    return is_secret(value) and not is_other_text and value.lower() not in _OPENS_A_HINT


def _is_passphrase(value: str) -> bool:
    first = value.partition(" ")[0].lower()
    if first in _OPENS_A_HINT or _DESCRIBES.search(value):
        return False
    if not _JOINS.search(value):
        return True
    # "salt and pepper" is one, and "needed for access" is not.
    is_other_word = first in _GRAMMAR or first in _KINDS_OF_SECRET
    return is_secret(first) and not is_other_word and not _STATES.fullmatch(first)


def _is_passphrase_in_prose(value: str) -> bool:
    """Its first word may be a state, as in "correct horse battery staple"."""
    parts = value.lower().rstrip("!").split()
    if not _is_passphrase(value) or _GRAMMAR.intersection(parts):
        return False
    states = [bool(_STATES.fullmatch(part)) for part in parts]
    return not any(states[1:]) and (len(parts) > 3 or not states[0])


def _stands_out_in_prose(value: str) -> bool:
    parts = value.rstrip("!").replace("/", "-").split("-")
    return _is_assigned_secret(value) and not all(map(is_ordinary_word, parts))


def _looks_random(value: str) -> bool:
    if not _DIGIT.search(value) or not _LETTER.search(value):
        return False
    return "://" not in value and is_secret(value)


def _is_random_password(value: str) -> bool:
    return len(value) > 5 and _looks_random(value) and _is_assigned_secret(value)


def _is_typical_password(value: str) -> bool:
    if "." in value or not _DIGIT.search(value) or not _TWO_SMALL_LETTERS.search(value):
        return False
    return _MEETS_PASSWORD_RULES.search(value) is not None


def _has_a_password(credentials: str) -> bool:
    password = credentials.partition(":")[2]
    return is_secret(password) and not _INTERPOLATION.fullmatch(password)


def _is_real_key(value: str) -> bool:
    return len(set(value)) > 8 and _DIGIT_OR_CAPITAL.search(value) is not None


RECOGNIZERS = (
    Recognizer(
        "quoted password",
        "SECRET",
        rf"""(?i)[a-z]*{_PASSWORD}["']?(?: ?[:=]>? ?| (?:is|was|to|naar)(?: now"""
        r"""| nu)?:? |[는은를을가] ?| )["'`“‘]"""
        rf"""(?P<value>[^\s"'`”,:](?:[^\n"'`”]{{0,40}}{_INNER_QUOTE})?"""
        r"""[^\n"'`”]{1,127})["'`”]""",
        context=_PASSWORD_WORDS,
        check=is_secret,
        examples=[
            'my password is "‹correct horse›"',
            "db_password = '‹swordfish›'",
            """my password is "‹it's a fine horse›" now""",
        ],
        counterexamples=['password: "${DB_PASSWORD}"'],
    ),
    Recognizer(
        "assigned password",
        "SECRET",
        rf"(?i)[a-z]*{_PASSWORD}(?: ?= ?| ?: ?)(?P<value>{_UNQUOTED})",
        context=(*_PASSWORD_WORDS, "pgpassword"),
        check=_is_assigned_secret,
        examples=["PASSWORD=‹swordfish›", "비밀번호: ‹tr0ub4dor&3›"],
        counterexamples=[
            "password: str",
            "password = form.password",
            'password = form["secret"]',
            "password=get_secret()",
            'password = f"{user}:{secret}"',
            "Forgot password: don't worry",
            "password: <your-password>",
            "`password=${encodeURIComponent(pw)}`",
        ],
    ),
    Recognizer(
        "passphrase on a line of its own",
        "SECRET",
        rf"(?im)^[ \t\-]{{0,16}}(?:wi-?fi |\w{{1,24}})?"
        rf"(?:{_PASSWORD}: |passphrase ?= ?)"
        r"(?P<value>[a-z']{1,16}(?: [\w'!?\-]{1,16}){1,7})\r?$",
        context=_PASSWORD_WORDS,
        check=_is_passphrase,
        examples=[
            "db:\n  password: ‹green kettle sings loudly›\n  port: 5432",
            "password: ‹don't wake me 99›",
            "wachtwoord: ‹mijn kat heet Tijger›",
            "password: ‹salt and pepper for two›",
            "[backup]\npassphrase = ‹war and peace forever›",
        ],
        counterexamples=[
            "Password: must be at least 12 characters",
            "    password: the one to log in with",
            "password: token for authentication",
        ],
    ),
    Recognizer(
        "password in a sentence",
        "SECRET",
        rf"(?i){_PASSWORD}(?:(?: (?:for|voor|van|of|on) [^\n.,]{{1,30}}?)? (?:is|was"
        r"|to|naar|as|luidt|should be)(?: now| nu| still| nog| just| set to)?:? "
        rf"|(?:[는은를을가도]|[이]?랑) ?(?:[가-힣]{{1,4}} )?)(?P<value>{_UNQUOTED})",
        context=_PASSWORD_WORDS,
        check=_stands_out_in_prose,
        examples=[
            "my password is ‹Tulp!2026›, thanks",
            "비밀번호는 ‹qwer1234!›입니다",
            "wachtwoord is ‹zonnetje7›",
            'my password is ‹Tr0ub"4dor&3›, thanks',
            "the password is ‹ab'Cd19!x›",
        ],
        counterexamples=["my password is wrong", "het wachtwoord is verlopen"],
    ),
    Recognizer(
        "passphrase in a sentence",
        "SECRET",
        r"(?im)(?:my|our|new|wi-?fi|mijn|ons|nieuwe) (?:pass(?:word|phrase)|wachtwoord)"
        r" is:? (?P<value>[a-z']{1,16}(?: [\w'\-]{1,16}){2,7}!?)(?:[.,]|\r?$)",
        context=words("password, passphrase, wachtwoord"),
        check=_is_passphrase_in_prose,
        examples=[
            "my password is ‹green kettle moon tiger›.",
            "my password is ‹fish and chips for two›.",
            "The wifi password is ‹Let's go 2 Paris!›",
        ],
        counterexamples=[
            "my password is wrong every single time",
            "my password is expired and cannot change",
            "my password is twelve characters long",
            "mijn wachtwoord is sinds gisteren verlopen",
        ],
    ),
    Recognizer(
        "ordinary word as a password",
        "SECRET",
        r"(?im)(?:my|our|new|old|wi-?fi|mijn|ons|nieuwe|oude) (?:password|wachtwoord) "
        r"(?:is|was):? (?P<value>[a-z]{4,24})(?:[.,!]|\r?$| and| en)",
        context=words("password, wachtwoord"),
        check=lambda value: is_secret(value) and not _STATES.fullmatch(value),
        examples=["my password is ‹sunshine›."],
        counterexamples=["my password is expired.", "my password is almost expired"],
    ),
    Recognizer(
        "password after its name",
        "SECRET",
        rf"(?i){_PASSWORD}(?::?\r?\n| | ?\(| - )(?P<value>{_UNQUOTED})",
        context=_PASSWORD_WORDS,
        check=_is_random_password,
        examples=["log in with password ‹Blue42sky›"],
        counterexamples=["password reset", "password 3 times"],
    ),
    Recognizer(
        "password near its name",
        "SECRET",
        r"[A-Za-z][!#-&*+\-0-9?-Z^_a-z~]{6,38}[!#-&*0-9@-Za-z]",
        context=words("password, passwords, wachtwoord*, 비밀 번호, 비번, 패스워드"),
        check=_is_typical_password,
        unless=words("error, code, on, version, model, order, ticket"),
        examples=["Het wachtwoord dat u stuurde, ‹Welkom!7429›, werkt niet"],
        counterexamples=["password reset fails on Windows11"],
    ),
    Recognizer(
        "PIN or one-time code",
        "SECRET",
        r"(?i)(?:pin(?: ?code| number)?|otp|(?:verification|2fa|one-time|recovery) code"
        r"|(?:door|gate|alarm|lock ?box|key ?safe) code"
        r"|(?:deur|alarm|kluis|kluisje) ?code|verificatiecode|인증 ?번호|비밀 ?번호"
        r"|비번)(?: (?:is|was)(?: now| nu| still| nog)?|[는은가])?"
        r"[\"':= \[]{0,4}(?P<value>\d{4,8}[#*]?)",
        context=words(
            """pin*, otp, code, deurcode, alarmcode, kluiscode, verificatiecode,
            인증 번호, 비밀 번호, 비번"""
        ),
        examples=[
            "my PIN is ‹4821›",
            "현관 비밀번호 ‹2580#›",
            "the door code is now ‹7731›",
        ],
    ),
    Recognizer(
        "changed PIN",
        "SECRET",
        r"(?i)(?:my|our|your|his|her|the|mijn|onze|uw|je|de) (?:\w{2,12} )?"
        r"(?:pin(?: ?code)?|(?:door|gate|alarm|deur) ?code)(?: is| was| has been)?"
        r"(?: changed| reset| set| gewijzigd| veranderd)?"
        r" (?:to|naar) (?P<value>\d{4,8}[#*]?)",
        context=words("pin*, code, deurcode, alarmcode"),
        examples=[
            "I changed my PIN to ‹5528›.",
            "the door code has been reset to ‹7731›",
            "mijn pincode is gewijzigd naar ‹6140›",
        ],
        counterexamples=["pin to 2024 versions"],
    ),
    Recognizer(
        "password in Hangul",
        "SECRET",
        r"(?:비밀 ?번호|비번|패스워드|암호)[는은를을가] ?"
        r"(?P<value>[가-힣]{2,12}[0-9A-Za-z]*[0-9][0-9A-Za-z!#$%&*@]+)"
        r"(?: ?(?:입니다|이에요|예요|이고|이야|인데|으?로)|[ .,\n]|$)",
        context=_PASSWORD_WORDS,
        examples=[
            "비밀번호는 ‹하늘바다77› 입니다",
            "비밀번호는 ‹하늘바다77›입니다.",
            "비번을 ‹우리집2024!›로 바꿨어요",
        ],
        counterexamples=["비밀번호는 최소12자입니다", "비밀번호를 연속10회 틀렸어요"],
    ),
    Recognizer(
        "API key",
        "SECRET",
        r"sk-[\w\-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}"
        r"|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w\-]{16,}"
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w\-]{30,}|ya29\.[\w\-.]{20,}"
        r"|xox[abeprs]-[\w\-]{10,}|SG\.[\w\-]{16,}\.[\w\-]{16,}"
        r"|(?:hf|npm|gsk|shpat|dop_v1|lin_api)_[A-Za-z0-9]{24,}|pypi-Ag[\w\-]{30,}"
        r"|hooks\.slack\.com/services/[\w/]{20,}",
        check=_is_real_key,
        examples=["key ‹sk-invented0000EXAMPLE1234abcd›"],
        counterexamples=["sk-learn-compatible-estimators"],
    ),
    Recognizer(
        "key or token by its name",
        "SECRET",
        rf"(?i)(?:(?:{_KEY})(?: is|[는은])?[\"':= `]{{1,5}}|bearer "
        r"|authorization: (?:basic|token) |[?&](?:key|sig|signature)=)"
        r"(?P<value>[\w+/\-][\w+/.~\-]{10,}[\w+/\-]={0,2})",
        context=words(
            """key, apikey, token, secret, bearer, authorization, sig, signature, 키,
            토큰, sleutel"""
        ),
        check=_looks_random,
        examples=[
            "api_key=‹9f8a7c6e5d4b3a21›",
            "Authorization: Bearer ‹a1B2c3D4e5F6g7›",
        ],
        counterexamples=["token = create_access_token"],
    ),
    Recognizer(
        "JSON Web Token",
        "SECRET",
        r"eyJ[\w\-]{8,}\.[\w\-]{4,}(?:\.[\w\-]*){1,3}[\w\-]"
        r"|eyJ[\w\-]{8,}\.eyJ[\w\-]{4,}",
        examples=["‹eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl›"],
    ),
    Recognizer(
        "private key",
        "SECRET",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s+[\w\-]+: [^\n]{1,80})*(?:[\w+/=\s>]*-----END [A-Z ]{0,30}-----"
        r"|(?:[\s>]*[\w+/=]{16,})*(?:\s+[\w+/=]+\z)?)",
        examples=[
            "‹-----BEGIN PRIVATE KEY-----\naW52ZW50ZWQga2V5\n-----END PRIVATE KEY-----›"
        ],
    ),
    Recognizer(
        "credentials in a connection string",
        "SECRET",
        r"[a-z][a-z0-9+]{1,24}://"
        r"(?P<value>[^\s:/@\"']{0,64}:[^\s/\"']{1,128}(?:'[^\s/\"',]{1,64})?)"
        r"@(?:[\w.\-]+|[${<%\[\"']{1,2}\w*)",
        check=_has_a_password,
        examples=[
            "postgres://‹app:s3cr@t›@localhost:5432/shop",
            'f"redis://‹:Kite4471x›@{host}:6379"',
            '"postgres://‹app:Kite4471x›@" + host',
            "mysql://‹app:don't4get›@${DB_HOST}/shop",
        ],
        counterexamples=[
            "postgres://localhost:5432/shop",
            "mysql://user:${PASSWORD}@db/shop",
            'f"mysql://{user}:{password}@{host}/shop"',
        ],
    ),
)
