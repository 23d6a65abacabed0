"""Connections to the mailbox's IMAP and SMTP servers."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from coatcheck.desk.channels.mail.oauth import access_token
from coatcheck.desk.desk import Desk
from coatcheck.errors import SetupError, UpstreamError
from coatcheck.serving import is_loopback
from coatcheck.settings import MailboxSettings, MailServer

_SMTP_PORTS = {"tls": 465, "starttls": 587, "none": 25}


@contextmanager
def imap(desk: Desk) -> Iterator[IMAPClient]:
    """A signed-in client. Its errors, also inside the block, become UpstreamError."""
    mailbox, server = _settings_for(desk, "imap")
    context = ssl.create_default_context(cafile=mailbox.ca_file)
    try:
        client = IMAPClient(
            server.host,
            server.port,
            ssl=server.security == "tls",
            ssl_context=context,
            timeout=mailbox.timeout,
        )
        with client:
            if server.security == "starttls":
                client.starttls(context)
            _sign_in_to_imap(desk, mailbox, client)
            yield client
    except LoginError:
        raise _sign_in_refused("IMAP") from None
    except (OSError, IMAPClientError) as error:
        raise _unusable("IMAP", server, error) from None


def _sign_in_to_imap(desk: Desk, mailbox: MailboxSettings, client: IMAPClient) -> None:
    user = mailbox.user or mailbox.address
    if mailbox.oauth:
        client.oauth2_login(user, access_token(desk, mailbox.oauth))
    elif mailbox.password:
        client.login(user, mailbox.password.get_secret_value())
    else:
        client.login(user, "")


@contextmanager
def smtp(desk: Desk) -> Iterator[smtplib.SMTP]:
    """A signed-in client.

    Errors inside the block pass: only the caller knows whether the mail may have left.
    """
    mailbox, server = _settings_for(desk, "smtp")
    context = ssl.create_default_context(cafile=mailbox.ca_file)
    try:
        client = _connect_to_smtp(mailbox, server, context)
        client.ehlo()
        _sign_in_to_smtp(desk, mailbox, client)
    except smtplib.SMTPAuthenticationError:
        raise _sign_in_refused("SMTP") from None
    except OSError as error:
        raise _unusable("SMTP", server, error) from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.quit()
        client.close()


def _connect_to_smtp(
    mailbox: MailboxSettings, server: MailServer, context: ssl.SSLContext
) -> smtplib.SMTP:
    port = server.port or _SMTP_PORTS[server.security]
    domain = mailbox.address.rpartition("@")[2]
    if server.security == "tls":
        return smtplib.SMTP_SSL(
            server.host, port, domain, timeout=mailbox.timeout, context=context
        )
    client = smtplib.SMTP(server.host, port, domain, timeout=mailbox.timeout)
    if server.security == "starttls":
        client.starttls(context=context)
    return client


def _sign_in_to_smtp(
    desk: Desk, mailbox: MailboxSettings, client: smtplib.SMTP
) -> None:
    user = mailbox.user or mailbox.address
    if mailbox.oauth:
        token = access_token(desk, mailbox.oauth)

        def respond(challenge: bytes | None = None) -> str:
            if challenge:  # it holds an error, and wants an empty answer
                return ""
            return f"user={user}\x01auth=Bearer {token}\x01\x01"

        client.auth("XOAUTH2", respond)
    elif mailbox.password and client.has_extn("auth"):
        client.login(user, mailbox.password.get_secret_value())


def _settings_for(desk: Desk, protocol: str) -> tuple[MailboxSettings, MailServer]:
    mailbox = desk.settings.mailbox
    server: MailServer | None = getattr(mailbox, protocol, None)
    if mailbox is None or server is None:
        raise SetupError(
            f"No {protocol.upper()} server is set. "
            f"Add desk.mailbox.{protocol} to coatcheck.toml."
        )
    if server.security == "none" and not is_loopback(server.host):
        raise SetupError(
            f'desk.mailbox.{protocol}.security = "none" is for a server on this '
            'machine only. Use "tls" or "starttls".'
        )
    return mailbox, server


def _sign_in_refused(protocol: str) -> UpstreamError:
    return UpstreamError(
        f"The {protocol} server refused the sign-in. "
        "Check the mailbox's user and its password or OAuth settings."
    )


def _unusable(protocol: str, server: MailServer, error: Exception) -> UpstreamError:
    if isinstance(error, ssl.SSLError):
        return UpstreamError(
            f"The {protocol} server {server.host} has no certificate that we trust. "
            "Check its security setting, or set ca_file."
        )
    return UpstreamError(
        f"The {protocol} server {server.host} cannot be used ({type(error).__name__}). "
        "Check its host, port and folder names."
    )
