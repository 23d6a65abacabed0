"""Raw mail to text, addresses and attachments."""

import email
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message as Part
from email.utils import getaddresses, parsedate_to_datetime
from typing import NamedTuple

import charset_normalizer
from selectolax.lexbor import LexborHTMLParser

from coatcheck.desk.records import Content, Kind
from coatcheck.errors import InputError

LARGEST_MAIL, LONGEST_TEXT, MOST_PARTS = 50 << 20, 1 << 20, 500
REPLY_HEADER = "X-Coatcheck-Reply"  # some servers replace a Message-ID; this survives
DAEMON = re.compile(
    r"(?:mailer-?daemon|postmaster|bounces?(?:[+\-.].*)?|no[\-_.]?reply|do[\-_.]?not[\-_.]?reply)@",
    re.IGNORECASE,
)

# Python reads these labels as strict EUC-KR, which garbles names such as 김똠.
_CHARSETS = dict.fromkeys(
    ["ks_c_5601-1987", "euc-kr", "windows-949", "x-windows-949", "ksc5601"], "cp949"
) | {"iso-8859-1": "cp1252"}
_ID = re.compile(r"<[^<>\s]{1,900}>")
_AWAY = re.compile(
    r"\W*(?:auto(?:matic)?[ \-]?(?:reply|response)|out of (?:the )?office|automatisch antwoord|afwezig"
    r"|자동 ?(?:회신|응답)|부재중)",
    re.I,
)
_OTHER_FORMATS = {
    (
        b"\xd0\xcf\x11\xe0",
        b"!BDN",
    ): "It is in a format of Outlook's own. Save it as .eml, or convert it to mbox.",
    (b"PK\x03\x04", b"\x1f\x8b"): "It is an archive. Unpack it first.",
    (b"\xff\xfe", b"\xfe\xff"): "It is saved as UTF-16. Save it as UTF-8.",
    (b"%PDF-",): "It is a PDF. Save the mail as .eml.",
}
_BLOCKS = "p, div, br, tr, li, h1, h2, h3, h4, h5, h6, blockquote, pre"


class File(NamedTuple):
    name: str
    media_type: str
    content: bytes


@dataclass
class Mail:
    content: Content
    files: list[File] = field(default_factory=list)
    identity: str = ""  # the same for one mail however it reached us
    own_id: str = ""  # the Message-ID that we gave it, if the desk sent it


def _decoded(data: bytes, charset: str | None) -> str:
    """Mail often names no charset, or the wrong one."""
    try:
        return data.decode(_CHARSETS.get(charset or "", charset) or "utf-8")
    except (LookupError, ValueError):
        return str(
            charset_normalizer.from_bytes(
                data, cp_isolation=["utf_8", "cp949", "cp1252"]
            ).best()
            or data.decode(errors="replace")
        )


def _raw_header(part: Part, name: str) -> str:
    values = [value for key, value in part.raw_items() if key.lower() == name]
    return " ".join(
        _decoded(", ".join(values).encode("utf-8", "surrogateescape"), None).split()
    )[:20_000]


def _words(value: str) -> str:
    def read(run: re.Match[str]) -> str:
        try:
            return "".join(
                _decoded(data, charset) if isinstance(data, bytes) else data
                for data, charset in decode_header(run[0])
            )
        except HeaderParseError:
            return run[0]

    return " ".join(
        re.sub(r"(?:=\?[\w\-]+\?[bqBQ]\?[^?]*\?=(?: (?==\?))?)+", read, value).split()
    )


def addresses(part: Part, name: str) -> list[tuple[str, str]]:
    value = _raw_header(part, name)
    try:
        found = [
            (_words(label), address)
            for label, address in getaddresses([value])
            if "@" in address
        ]
    except RecursionError:  # comments within comments
        found = []
    bracketed = re.findall(r"<([^<>\s]+@[^<>\s]+)>", value)
    return [
        each
        for each in found
        if not bracketed or len(found) == 1 or each[1] in bracketed or "," in value
    ] or [("", each) for each in bracketed]


def text_of_html(html: str) -> str:
    page = LexborHTMLParser(html)
    page.strip_tags(["head", "style", "script"])
    for node in page.css(f"{_BLOCKS}, td"):
        is_quote = node.tag == "blockquote"
        node.insert_before(
            " " if node.tag == "td" else "\x1e\x02" if is_quote else "\x1e"
        )
        node.insert_after("\x03\x1e" if is_quote else "\x1e" * (node.tag == "p"))
    lines, depth = [], 0
    for line in (page.body.text() if page.body else "").split("\x1e"):
        depth += line.count("\x02")
        lines.append(
            ("> " if depth > 0 else "")
            + " ".join(line.replace("\x02", "").replace("\x03", "").split())
        )
        depth -= line.count("\x03")
    return re.sub(r"\n(?:(?:> )?\n){2,}", "\n\n", "\n".join(lines)).strip()


def _leaves(part: Part, chosen: bool = True) -> Iterator[tuple[Part, bool]]:
    """Each part, and whether it belongs in the text: of alternatives, only one does."""
    children = part.get_payload()
    if not isinstance(children, list) or part.get_content_maintype() == "message":
        yield part, chosen
        return
    parts = [child for child in children if isinstance(child, Part)]
    plain = [
        child
        for child in parts
        if child.get_content_type() == "text/plain" and str(child.get_payload()).strip()
    ]
    for child in parts:
        is_spare = (
            part.get_content_subtype() == "alternative"
            and child is not (plain or parts[::-1])[0]
        )
        yield from _leaves(child, chosen and not is_spare)


def _read_body(message: Part, mail: Mail) -> None:
    texts, leaves = [], list(_leaves(message))
    if len(leaves) > MOST_PARTS:
        raise InputError("It has too many parts.")
    for part, chosen in leaves:
        kind, name = (
            part.get_content_type(),
            _words(
                _decoded(
                    (part.get_filename() or "").encode("utf-8", "surrogateescape"), None
                )
            ),
        )
        if isinstance(inner := part.get_payload(), list):
            data = b"".join(each.as_bytes() for each in inner if isinstance(each, Part))
            if kind == "message/rfc822" and mail.content.kind != "bounce" and not name:
                texts.append(
                    f"---------- Forwarded message ----------\n{parse(data).content.text}"
                )
        else:
            data = (
                payload
                if isinstance(payload := part.get_payload(decode=True), bytes)
                else b""
            )
        is_text = kind in ("text/plain", "text/html") or (
            kind.startswith("multipart/") and len(leaves) == 1
        )
        if not is_text or name or part.get_content_disposition() == "attachment":
            mail.files.append(
                File(
                    name
                    or ("message.eml" if kind == "message/rfc822" else "attachment"),
                    kind,
                    data,
                )
            )
            continue
        text = (
            _decoded(data, part.get_content_charset())
            .replace("\r\n", "\n")
            .replace("\r", "\n")
            .replace("\0", "")
        )
        if len(text) > LONGEST_TEXT * (4 if kind == "text/html" else 1):
            raise InputError("Its text is over the limit of 1 MB.")
        mail.content.html += text * (kind == "text/html")
        texts += [text_of_html(text) if kind == "text/html" else text] * chosen
    mail.content.text = "\n\n".join(filter(str.strip, texts)).strip()


def _kind(message: Part, sender: str, subject: str) -> Kind:
    def header(name: str) -> str:
        return _raw_header(message, name).lower()

    from_daemon = re.match(
        r"(?:mailer-?daemon|postmaster)\b",
        sender or header("from").strip('<"'),
        re.IGNORECASE,
    ) or "<mailer-daemon" in header("from")
    is_report = message.get_content_type() == "multipart/report"
    if (
        from_daemon
        or header("x-failed-recipients")
        or (is_report and "delivery-status" in header("content-type"))
    ):
        return "bounce"
    is_automatic = (
        is_report
        or header("auto-submitted") not in ("", "no")
        or header("precedence") in ("auto_reply", "junk")
        or "vacation" in header("x-apple-action")
        or "all" in header("x-auto-response-suppress")
        or any(header(name) for name in ("x-autoreply", "x-autorespond"))
    )
    return "automatic" if is_automatic or _AWAY.match(subject) else "person"


def _sent_at(message: Part) -> float:
    try:
        return max(
            min(
                parsedate_to_datetime(_raw_header(message, "date")).timestamp(),
                time.time(),
            ),
            0,
        )
    except (ValueError, OverflowError):
        return time.time()


def trimmed(raw: bytes) -> bytes:
    """Without what an editor may put before the first header."""
    return raw.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")


def parse(raw: bytes) -> Mail:
    """Raises InputError with the reason why a mail cannot be read."""
    for signatures, reason in _OTHER_FORMATS.items():
        if raw.startswith(signatures):
            raise InputError(reason)
    if len(raw) > LARGEST_MAIL:
        raise InputError("It is over the limit of 50 MB.")
    if not raw.strip() or b"\0" in re.split(rb"\n\r?\n", raw[:1000])[0]:
        raise InputError("It is empty, or not a mail at all.")
    try:
        return _parsed(trimmed(raw))
    except (RecursionError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError("Its structure is broken.") from None


def _parsed(raw: bytes) -> Mail:
    message = email.message_from_bytes(raw)
    if not any(name in message for name in ("from", "message-id", "content-type")):
        message = email.message_from_bytes(
            b"\n" + raw
        )  # bare text, whose "Hi:" is no header
    name, sender = (addresses(message, "from") or [("", "")])[0]
    subject = _words(_raw_header(message, "subject"))[:1000]
    to, cc, reply_to = (
        [address for _, address in addresses(message, each)]
        for each in ("to", "cc", "reply-to")
    )
    content = Content(
        sender=sender,
        name=name[:200],
        to=to,
        cc=cc,
        reply_to=reply_to,
        subject=subject,
        at=_sent_at(message),
    )
    content.kind, content.mail_id = (
        _kind(message, sender, subject),
        "".join(_ID.findall(_raw_header(message, "message-id"))[:1]),
    )
    earlier = _ID.findall(
        f"{_raw_header(message, 'references')} {_raw_header(message, 'in-reply-to')}"
    )
    if content.kind == "bounce":  # it quotes the headers of the mail that failed
        earlier += [
            each.decode("latin-1")
            for each in re.findall(rb"(?im)^message-id:\s*(<[^<>\s]{1,900}>)", raw)
        ]
    content.references = [
        each for each in dict.fromkeys(earlier) if each != content.mail_id
    ][-50:]
    mail = Mail(
        content,
        own_id="".join(_ID.findall(_raw_header(message, REPLY_HEADER.lower()))[:1]),
    )
    _read_body(message, mail)
    body = "".join(
        re.sub(r"(?m)^>+(?=From )", "", content.text).split()
    )  # mbox files escape such lines
    mail.identity = repr(
        [
            content.mail_id,
            sender.lower(),
            _raw_header(message, "date"),
            subject,
            body,
            [file.name for file in mail.files],
        ]
    )
    return mail
