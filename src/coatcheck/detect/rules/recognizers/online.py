"""Network addresses, places, user names and the ids that follow a device."""

import ipaddress
import re

from stdnum import luhn

from coatcheck.detect.dictionary import is_made_of_words, is_ordinary_word
from coatcheck.detect.rules.recognizer import Recognizer, digits, words

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_PRIVATE_NETWORKS = ("10.", "192.168.", *(f"172.{each}." for each in range(16, 32)))
_PUBLIC_RESOLVERS = frozenset({"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9"})
_DEGREES = (
    r"""\d{1,3}(?:\.\d{2,})?° ?(?:\d{1,2}(?:\.\d+)?['′] ?)?(?:\d{1,2}(?:\.\d+)?"""
    r"""(?:"|′′|'') ?)?"""
)
_HANDLE = r"[A-Za-z0-9_](?:[A-Za-z0-9_.\-]{0,38}[A-Za-z0-9_])?"
# An id that a system gave, and not a name that somebody chose.
SERIAL = re.compile(
    r"(?i)(?:[a-z]{0,3}|user|cust)[\-_]?(?:[\d\-]+|[0-9a-f]{8,})"
    r"|[a-z]{1,4}_[a-z0-9]{14,}|[0-9a-f\-]{8,}"
)
NOBODY = frozenset(
    """user users username user_name yourname your_name your-username you me name admin
    administrator root public default shared guest ubuntu ec2-user runner app node www
    www-data docker vagrant jenkins git postgres nobody test example foo bar all here
    everyone channel team support none null nil true false str string undefined unknown
    required optional anonymous system linuxbrew jovyan appuser pi dev demo myuser index
    login home sa and the was not for has een niet van""".split()
)
_ANNOTATIONS = frozenset(
    """param params return returns throws type types typedef template example see since
    deprecated override author link code media import keyframes charset supports apply
    tailwind layer mixin include property staticmethod classmethod dataclass
    abstractmethod cache latest next beta alpha canary rc main master echo interface
    class todo default internal private public version license file module name
    description test fixture app router task pytest contextmanager asynccontextmanager
    lru_cache wraps contextlib functools dataclasses typing abc mock overload final jsx
    flow ts-ignore ts-expect-error ts-check ts-nocheck font-face container""".split()
)
_TECHNICAL_NAME = re.compile(
    r"(?i)(?:sha|utf|base|ipv|oauth|iphone|windows|win|http|tls|log)\d+\w?|\w+_id"
)
_NOT_A_HANDLE = re.compile(
    r"[/(]|^[A-Z][a-z]+able$|^(?:[A-Z][a-z]+){2,}$|^v?[\d.]+x?$|^\d+[ap]m$"
    r"|\.(?:com|org|net|nl|kr)$"
)
_ACCOUNT_SHAPE = re.compile(r"^[a-z]\w*_|[a-z가-힣]{3}\d")
_DECIMAL = re.compile(r"-?\d{1,3}\.\d+")


def _is_personal_ip(value: str) -> bool:
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    if address.is_loopback or address.is_unspecified or address.is_multicast:
        return False
    if address.version == 6:
        return len(value) > 8 and any(map(str.isdigit, value))
    network_end = ".0" if value.startswith(_PRIVATE_NETWORKS) else ".0.0"
    is_mask_or_network = value.startswith(("255.", "0.")) or value.endswith(network_end)
    return not is_mask_or_network and value not in _PUBLIC_RESOLVERS


def _is_position(value: str) -> bool:
    latitude, longitude = map(float, _DECIMAL.findall(value))
    return 1 < abs(latitude) <= 90 and abs(longitude) <= 180


def is_somebody(name: str) -> bool:
    """Whether a user name may be a person's, unlike `admin` or `1000`."""
    return len(name) > 1 and name.lower() not in NOBODY and not name.isdigit()


def _is_handle(value: str) -> bool:
    """Not a decorator, an annotation, a package scope or a version."""
    name = value[1:]
    if name.lower().partition(".")[0] in _ANNOTATIONS or _NOT_A_HANDLE.search(name):
        return False
    return len(name) > 2 and is_somebody(name) and not is_made_of_words(name)


def _is_chosen_name(value: str) -> bool:
    if is_ordinary_word(value) or SERIAL.fullmatch(value):
        return False
    return is_somebody(value)


def _is_account_name(value: str) -> bool:
    if len(value.partition("_")[0]) > 25 or not _ACCOUNT_SHAPE.search(value):
        return False
    return not is_made_of_words(value) and not _TECHNICAL_NAME.fullmatch(value)


def _is_mac_address(value: str) -> bool:
    return len(set(value)) > 3 and not value.replace("-", "").isdigit()


RECOGNIZERS = (
    Recognizer(
        "IPv4 address",
        "IP",
        _IPV4,
        check=_is_personal_ip,
        unless=words(
            """version, ver, v, build, firmware, release, section, chrome, oid, versie,
            버전, 펌웨어, driver, upgraded to, paragraph, para, clause, subsection,
            chapter, article, appendix, annex, figure, §, paragraaf, artikel, hoofdstuk,
            sectie, bijlage, 조항"""
        ),
        examples=["from ‹203.0.113.9›:443", "‹10.4.7.21›에서", "from ‹84.26.113.0›"],
        counterexamples=[
            "listen on 127.0.0.1",
            "version 4.2.1.7",
            "1.3.6.1.4.1",
            "allow 172.20.3.0/24",
        ],
    ),
    Recognizer(
        "IPv6 address",
        "IP",
        r"(?:[0-9A-Fa-f]{1,4}:){7}[0-9A-Fa-f]{1,4}|(?:[0-9A-Fa-f]{1,4}:){1,6}"
        rf"(?::[0-9A-Fa-f]{{1,4}}){{1,6}}|::ffff:{_IPV4}",
        check=_is_personal_ip,
        examples=["‹2001:db8::8a2e:370:7334›"],
        counterexamples=["std::cafe::add", "at 12:30:45"],
    ),
    Recognizer(
        "coordinates",
        "GPS",
        r"-?\d{1,2}\.\d{4,15}(?:, ?| ?/ ?| )-?\d{1,3}\.\d{4,15}",
        check=_is_position,
        unless=words("loss, score, vector, embedding, array, tensor, rate, mean"),
        examples=["pin at ‹52.37312, 4.89223›"],
        counterexamples=["[0.12345, 0.67891]"],
    ),
    Recognizer(
        "coordinates in degrees",
        "GPS",
        rf"{_DEGREES}[NSZ][, ]{{1,2}}{_DEGREES}[EWO]"
        r"|\d{1,2}\.\d{3,} ?[NS][, ]{1,2}\d{1,3}\.\d{3,} ?[EW]",
        examples=["‹37°33'59\"N 126°58'41\"E›"],
    ),
    Recognizer(
        "latitude or longitude",
        "GPS",
        r"(?i)(?:lat|latitude|lon|lng|long|longitude|위도|경도|북위|동경|breedtegraad"
        r"|lengtegraad)[는은]?[\"':= ]{1,4}(?P<value>-?\d{1,3}\.\d{2,15})",
        context=words(
            """lat, latitude, lon, lng, long, longitude, 위도, 경도, 북위, 동경,
            breedtegraad, lengtegraad"""
        ),
        examples=["lat=‹37.5665› lng=‹126.978›"],
    ),
    Recognizer(
        "home folder",
        "USERNAME",
        r"(?:[A-Za-z]:[\\/]{1,2}(?i:Users|Gebruikers|Documents and Settings)[\\/]{1,2}"
        r"|/home/|/Users/|/mnt/c/Users/)(?P<value>[A-Z][a-z]+"
        rf"(?: [a-z]{{2,3}}){{0,2}} [A-Z][a-z]+|{_HANDLE}|[가-힣]{{2,5}})",
        context=words("users, gebruikers, home, documents and settings"),
        check=is_somebody,
        examples=[r"C:\Users\‹nora.b›\Desktop", "/home/‹tkim›/.ssh"],
        counterexamples=["/home/user/app", "https://example.com/home/news"],
    ),
    Recognizer(
        "handle",
        "USERNAME",
        rf"@{_HANDLE}(?:[/(]\w*)?",
        check=_is_handle,
        examples=["DM ‹@wren_1988› about it"],
        counterexamples=[
            "@param name",
            "@pytest.fixture",
            "@types/node",
            "@BeforeEach",
        ],
    ),
    Recognizer(
        "owner of a merged branch",
        "USERNAME",
        r"Merge (?:pull request #\d{1,7} from |branch '[^'\n]{1,100}' of "
        r"(?:https://)?git(?:hub|lab)\.com[:/])(?P<value>[A-Za-z0-9][\w\-]{1,38})/\w+",
        context=words("pull request, github.com, gitlab.com"),
        check=is_somebody,
        examples=[
            "Merge pull request #301 from ‹norabakker›/feature/export",
            "Merge branch 'main' of github.com:‹tkim88›/shop",
        ],
    ),
    Recognizer(
        "profile link",
        "USERNAME",
        r"(?:linkedin\.com/in/|(?:twitter|x|instagram|facebook)\.com/|t\.me/"
        rf"|(?:tiktok|youtube|medium)\.com/@|blog\.naver\.com/)(?P<value>{_HANDLE})",
        context=words(
            """linkedin.com, twitter.com, x.com, instagram.com, facebook.com, t.me,
            tiktok.com, youtube.com, medium.com, naver.com"""
        ),
        check=is_somebody,
        examples=["linkedin.com/in/‹nora-b-4821›"],
    ),
    Recognizer(
        "user name",
        "USERNAME",
        r"(?i)(?:(?:user ?name|user id|login(?: name| id)?|screen name"
        r"|gamertag|handle|gebruikers(?:naam|[ \-]?id)|inlognaam)(?: is|:)? ['\"]?"
        r"|(?:아이디|닉네임|계정명?|카톡 ?id|(?:사용자|유저) ?(?:이름|명|id))"
        r"(?:[는은가]| ?:)? ?['\"]?"
        rf"|(?:user|username|login|user_?id)=)(?P<value>{_HANDLE})",
        context=words(
            """user, user name, login, screen name, gamertag, handle, gebruikers*,
            inlognaam, 아이디, 닉네임, 계정, 카톡, 사용자, 유저"""
        ),
        check=_is_chosen_name,
        examples=[
            "my username is ‹wren_88›",
            "mijn gebruikers-id is ‹t_vos_4471›",
            "아이디는 ‹minji0412›입니다",
        ],
        counterexamples=["the username is required", "login failed"],
    ),
    Recognizer(
        "account name",
        "USERNAME",
        r"[A-Za-z][A-Za-z0-9]{1,24}(?:_[A-Za-z0-9]{1,24}){1,3}"
        r"|[A-Za-z]{1,24}\d[A-Za-z0-9]{0,23}|[가-힣]{2,8}\d{2,4}",
        context=words(
            """user name, nickname, my account, my acct, account name, posted as,
            posting as, logged in as, signed in as, forum, gebruikersnaam, mijn account,
            mn account, accountnaam, ingelogd als, 아이디, 아디, 닉네임, 닉넴, 계정"""
        ),
        check=_is_account_name,
        unless=words("order, error, code, model, version"),
        examples=["someone is in my account, it is ‹night_owl77›", "닉넴 ‹달빛여우77›"],
        counterexamples=["my account shows payment_failed"],
    ),
    Recognizer(
        "MAC address",
        "ONLINE_ID",
        r"[0-9A-Fa-f]{2}(?::[0-9A-Fa-f]{2}){5}|[0-9A-Fa-f]{2}(?:-[0-9A-Fa-f]{2}){5}",
        check=_is_mac_address,
        examples=["‹3C:22:FB:9A:10:E4›"],
    ),
    Recognizer(
        "analytics cookie",
        "ONLINE_ID",
        r"GA\d\.\d\.\d{6,12}\.\d{9,11}|fb\.\d\.\d{12,14}\.\d{6,20}",
        examples=["_ga=‹GA1.2.1187364529.1710408413›"],
    ),
    Recognizer(
        "cookie, device or advertising id",
        "ONLINE_ID",
        r"(?i)(?:(?:device|advertising|ad|android|visitor|cookie|session|install"
        r"(?:ation)?|push|apparaat|advertentie|sessie)[ _\-]?(?:id|identifier|token)"
        r"|idf[av]|[ga]aid|adid|udid|imei|imsi|iccid|gclid|fbclid|jsessionid|phpsessid"
        r"|sid|(?:기기|광고|디바이스|단말기?|세션|쿠키) ?(?:id|아이디|식별자|번호))"
        r"(?: is| number|[는은가])?[\"':= (]{1,4}(?P<value>[\w\-.:%]{7,200}\w)",
        context=words(
            """device*, advertising*, ad id, android id, visitor*, cookie*, session*,
            install*, push*, apparaat*, advertentie*, sessie*, idfa, idfv, gaid, aaid,
            udid, imei, imsi, iccid, gclid, fbclid, jsessionid, phpsessid, sid, 기기,
            광고, 디바이스, 단말, 세션, 쿠키"""
        ),
        check=lambda value: len(digits(value)) > 1,
        examples=[
            "IDFA: ‹6D92078A-8246-4BA4-AE5B-76104861E7DC›",
            "session_id=‹9f8a7c6e5d4b›",
        ],
        counterexamples=["device_id = request.device"],
    ),
    Recognizer(
        "IMEI",
        "ONLINE_ID",
        r"\d\d[ \-]?\d{6}[ \-]?\d{6}[ \-]?\d",
        context=["imei"],
        check=lambda value: luhn.is_valid(digits(value)),
        examples=["the IMEI of the phone is ‹49-015420-323751-8›"],
    ),
    Recognizer(
        "cookie header",
        "ONLINE_ID",
        r"(?i:cookie): [\w.\-]{1,40}="
        r"(?P<value>[^\s;\"']{8,}(?:; [\w.\-]{1,40}=[^\s;\"'/]{8,})*)",
        context=["cookie"],
        examples=["Cookie: uid=‹a81f03c9e2; seen=20260314›"],
    ),
)
