"""Connections to the mailbox's IMAP and SMTP servers."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Secret
from coatcheck.errors import SetupError, UpstreamError
from coatcheck.serving import is_loopback
from coatcheck.settings.desk import MailboxSettings, MailServer, OAuthSettings

_TOKEN_URLS = {
    "google": "https://oauth2.googleapis.com/token",
    "microsoft": "https://login.microsoftonline.com/{}/oauth2/v2.0/token",
}


def _configured(
    desk: Desk, which: str
) -> tuple[MailboxSettings, MailServer, ssl.SSLContext]:
    mailbox = desk.settings.mailbox
    server: MailServer | None = getattr(mailbox, which, None)
    if mailbox is None or server is None:
        raise SetupError(
            f"No {which.upper()} server is set. Add desk.mailbox.{which} to coatcheck.toml."
        )
    if server.security == "none" and not is_loopback(server.host):
        raise SetupError(
            f'desk.mailbox.{which}.security = "none" is for a server on this machine only. Use "tls" or "starttls".'
        )
    return mailbox, server, ssl.create_default_context(cafile=mailbox.ca_file)


def _access_token(desk: Desk, oauth: OAuthSettings) -> str:
    """A fresh one for every connection. A provider may replace the refresh token too, and then the new one is kept."""
    name_hash = desk.key_of("refresh token", oauth.refresh_token.get_secret_value())
    kept = desk.secrets.first(desk.secrets.c.name_hash == name_hash)
    form = {
        "grant_type": "refresh_token",
        "client_id": oauth.client_id,
        "refresh_token": kept.value if kept else oauth.refresh_token.get_secret_value(),
    }
    form |= (
        {"client_secret": oauth.client_secret.get_secret_value()}
        if oauth.client_secret
        else {}
    )
    try:
        granted = (
            httpx.post(
                oauth.token_url or _TOKEN_URLS[oauth.provider].format(oauth.tenant),
                data=form,
                timeout=30,
            )
            .raise_for_status()
            .json()
        )
        token, successor = str(granted["access_token"]), granted.get("refresh_token")
    except (httpx.HTTPError, ValueError, KeyError):
        raise UpstreamError(
            "The OAuth token could not be renewed. Authorise the mailbox again, and set the new refresh_token."
        ) from None
    if successor and successor != form["refresh_token"]:
        with desk.write():
            desk.secrets.delete(desk.secrets.c.name_hash == name_hash)
            desk.secrets.add(
                Secret(
                    scope_id=kept.scope_id if kept else desk.vault.create_scope().id,
                    name_hash=name_hash,
                    value=successor,
                )
            )
    return token


def _unreachable(which: str, server: MailServer, error: Exception) -> UpstreamError:
    if isinstance(error, ssl.SSLError):
        return UpstreamError(
            f"The {which} server {server.host} has no certificate that we trust. Check its security setting, "
            "or set ca_file."
        )
    return UpstreamError(
        f"The {which} server {server.host} cannot be used ({type(error).__name__}). Check its host, "
        "port and folder names."
    )


@contextmanager
def imap(desk: Desk) -> Iterator[IMAPClient]:
    mailbox, server, context = _configured(desk, "imap")
    user = mailbox.user or mailbox.address
    try:
        with IMAPClient(
            server.host,
            server.port,
            ssl=server.security == "tls",
            ssl_context=context,
            timeout=mailbox.timeout,
        ) as client:
            if server.security == "starttls":
                client.starttls(context)
            if mailbox.oauth:
                client.oauth2_login(user, _access_token(desk, mailbox.oauth))
            else:
                client.login(
                    user,
                    mailbox.password.get_secret_value() if mailbox.password else "",
                )
            yield client
    except LoginError:
        raise UpstreamError(
            "The IMAP server refused the sign-in. Check the mailbox's user and its password or OAuth settings."
        ) from None
    except (OSError, IMAPClientError) as error:
        raise _unreachable("IMAP", server, error) from None


@contextmanager
def smtp(desk: Desk) -> Iterator[smtplib.SMTP]:
    """Errors inside the block are the caller's to judge: only it knows whether the mail may have left."""
    mailbox, server, context = _configured(desk, "smtp")
    user, domain = mailbox.user or mailbox.address, mailbox.address.rpartition("@")[2]
    try:
        if server.security == "tls":
            client: smtplib.SMTP = smtplib.SMTP_SSL(
                server.host,
                server.port or 465,
                domain,
                timeout=mailbox.timeout,
                context=context,
            )
        else:
            client = smtplib.SMTP(
                server.host,
                server.port or (587 if server.security == "starttls" else 25),
                domain,
                mailbox.timeout,
            )
        if server.security == "starttls":
            client.starttls(context=context)
        client.ehlo()
        if mailbox.oauth:
            token = _access_token(desk, mailbox.oauth)
            client.auth(
                "XOAUTH2",
                lambda challenge=None: (
                    "" if challenge else f"user={user}\x01auth=Bearer {token}\x01\x01"
                ),
            )
        elif mailbox.password and client.has_extn("auth"):
            client.login(user, mailbox.password.get_secret_value())
    except smtplib.SMTPAuthenticationError:
        raise UpstreamError(
            "The SMTP server refused the sign-in. Check the mailbox's user and its password or OAuth settings."
        ) from None
    except OSError as error:
        raise _unreachable("SMTP", server, error) from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.quit()
        client.close()
