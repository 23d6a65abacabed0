"""Operators, their passwords and their sessions."""

import secrets
import time
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import func, select

from coatcheck.desk.desk import Desk
from coatcheck.desk.records import Role, User
from coatcheck.desk.schema import attempts, sessions
from coatcheck.errors import AccessError, ConflictError, InputError
from coatcheck.vault import destroy_scopes

SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 1000
SESSION_SECONDS = 12 * 3600
MOST_FAILURES = 5
MOST_FAILURES_FROM_ONE_ADDRESS = 30
THROTTLE_SECONDS = 15 * 60
_HASHER = PasswordHasher()


def _login_hash(desk: Desk, login: str) -> bytes:
    return desk.key_of("login", login.strip().casefold())


def _hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError("A password needs 10 characters or more.")
    return _HASHER.hash(password)


def add(
    desk: Desk,
    actor: str,
    login: str,
    password: str,
    role: Role,
    language: str = "en",
    *,
    only_if_first: bool = False,
) -> User:
    """Raises ConflictError if the login is taken, or `only_if_first` does not hold."""
    password_hash = _hash_password(password)
    login = login.strip()
    if not 0 < len(login) <= 100:
        raise InputError("A user needs a name.")
    with desk.write():
        if named(desk, login) or (only_if_first and desk.users.count()):
            raise ConflictError("That user exists already.")
        user = User(
            scope_id=desk.vault.create_scope().id,
            login=login,
            login_hash=_login_hash(desk, login),
            password_hash=password_hash,
            role=role,
            language=language,
        )
        desk.users.add(user)
        desk.audit(actor, f"add {role}", user.actor)
    return user


def add_first_admin(desk: Desk, login: str, password: str, language: str) -> None:
    """For the first run. Raises ConflictError if there is a user already."""
    add(desk, "first run", login, password, "admin", language, only_if_first=True)


def add_or_reset_user(desk: Desk, login: str, password: str, role: Role) -> None:
    """Adds a user, or gives a known one this password. The first user is an admin."""
    known = named(desk, login)
    if known:
        set_password(desk, "local", known.id, password)
    elif desk.users.count():
        add(desk, "local", login, password, role)
    else:
        add(desk, "local", login, password, "admin")


def named(desk: Desk, login: str) -> User | None:
    """The user with this login, in any case."""
    return desk.users.first(desk.users.c.login_hash == _login_hash(desk, login))


def set_password(desk: Desk, actor: str, user_id: int, password: str) -> None:
    """Also ends the user's sessions, and forgets their failed sign-ins."""
    password_hash = _hash_password(password)
    with desk.write() as connection:
        user = desk.users.one(user_id)
        user.password_hash = password_hash
        desk.users.save(user)
        connection.execute(sessions.delete().where(sessions.c.user_id == user.id))
        is_theirs = attempts.c.key_hash == user.login_hash
        connection.execute(attempts.delete().where(is_theirs))
        desk.audit(actor, "set password", user.actor)


def remove(desk: Desk, admin: User, user_id: int) -> None:
    if user_id == admin.id:
        raise InputError("You cannot remove yourself.")
    with desk.write() as connection:
        user = desk.users.one(user_id)
        destroy_scopes(connection, [user.scope_id])
        desk.audit(admin.actor, "remove", user.actor)


@cache
def _decoy_hash() -> str:
    return _HASHER.hash(secrets.token_hex())


def is_password(user: User | None, password: str) -> bool:
    """Whether this is the user's password. It takes as long if there is no user."""
    password_hash = user.password_hash if user else _decoy_hash()
    try:
        _HASHER.verify(password_hash, password[:LONGEST_PASSWORD])
    except VerificationError:
        return False
    return user is not None


def sign_in(desk: Desk, login: str, password: str, client_address: str) -> str:
    """The token of a new session. Raises AccessError if the sign-in is refused."""
    now = time.time()
    # The attempt counts before it is checked, so parallel guesses gain nothing.
    _count_attempt(desk, login, client_address, now)
    user = named(desk, login)
    if not is_password(user, password) or user is None:
        raise AccessError("The name or the password is wrong.")
    token = secrets.token_urlsafe(32)
    session = {
        "token_hash": desk.key_of("session", token),
        "user_id": user.id,
        "expires_at": now + SESSION_SECONDS,
    }
    is_forgiven = (attempts.c.key_hash == user.login_hash) | (attempts.c.at == now)
    with desk.write() as connection:
        connection.execute(attempts.delete().where(is_forgiven))
        connection.execute(sessions.insert(), session)
        desk.audit(user.actor, "sign in", user.actor)
    return token


def _count_attempt(desk: Desk, login: str, client_address: str, now: float) -> None:
    """Raises AccessError if the login or the address has failed too often of late."""
    limits = {
        _login_hash(desk, login): MOST_FAILURES,
        desk.key_of("place", client_address): MOST_FAILURES_FROM_ONE_ADDRESS,
    }
    is_recent = attempts.c.at > now - THROTTLE_SECONDS
    with desk.write() as connection:
        for key, limit in limits.items():
            failures = select(func.count()).where(attempts.c.key_hash == key, is_recent)
            if connection.execute(failures).scalar_one() >= limit:
                raise AccessError("Too many attempts. Try again in 15 minutes.")
        rows = [{"key_hash": key, "at": now} for key in limits]
        connection.execute(attempts.insert(), rows)


def signed_in(desk: Desk, token: str) -> User | None:
    """The user whose session this is, unless it has ended."""
    owner = select(sessions.c.user_id).where(
        sessions.c.token_hash == desk.key_of("session", token),
        sessions.c.expires_at > time.time(),
    )
    return desk.users.first(desk.users.c.id.in_(owner))


def sign_out(desk: Desk, token: str) -> None:
    is_this_session = sessions.c.token_hash == desk.key_of("session", token)
    with desk.write() as connection:
        connection.execute(sessions.delete().where(is_this_session))
