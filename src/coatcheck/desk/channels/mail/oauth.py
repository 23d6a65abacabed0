"""OAuth2 access tokens for the mailbox."""

from typing import Any

from coatcheck import http_client
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Secret
from coatcheck.errors import UpstreamError
from coatcheck.settings import OAuthSettings

_TOKEN_URLS = {
    "google": "https://oauth2.googleapis.com/token",
    "microsoft": "https://login.microsoftonline.com/{}/oauth2/v2.0/token",
}
_TIMEOUT = 30


def access_token(desk: Desk, oauth: OAuthSettings) -> str:
    """A fresh access token. If the provider gives a new refresh token, it is kept."""
    configured = oauth.refresh_token.get_secret_value()
    name_hash = desk.key_of("refresh token", configured)
    stored = desk.secrets.first(desk.secrets.c.name_hash == name_hash)
    refresh_token = stored.value if stored else configured
    grant = _request_grant(oauth, refresh_token)
    successor = grant.get("refresh_token")
    if successor and successor != refresh_token:
        with desk.write():
            scope_id = stored.scope_id if stored else desk.vault.create_scope().id
            secret = Secret(scope_id=scope_id, name_hash=name_hash, value=successor)
            desk.secrets.delete(desk.secrets.c.name_hash == name_hash)
            desk.secrets.add(secret)
    return str(grant["access_token"])


def _request_grant(oauth: OAuthSettings, refresh_token: str) -> dict[str, Any]:
    url = oauth.token_url or _TOKEN_URLS[oauth.provider].format(oauth.tenant)
    form = {
        "grant_type": "refresh_token",
        "client_id": oauth.client_id,
        "refresh_token": refresh_token,
    }
    if oauth.client_secret:
        form["client_secret"] = oauth.client_secret.get_secret_value()
    try:
        # Not retried: a provider may take a refresh token only once.
        reply = http_client.request("POST", url, form=form, timeout=_TIMEOUT)
    except http_client.HttpError as error:
        raise UpstreamError(f"The OAuth token could not be renewed. {error}") from None
    try:
        grant = reply.json()
    except ValueError:
        grant = None
    if reply.ok and isinstance(grant, dict) and "access_token" in grant:
        return grant
    raise UpstreamError(
        "The OAuth token could not be renewed. "
        "Authorise the mailbox again, and set the new refresh_token."
    )
