"""Operators, their passwords and their sessions."""

import secrets
import time
from contextlib import suppress
from functools import cache
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import func, select

from coatcheck.desk import schema
from coatcheck.desk.desk import Desk
from coatcheck.desk.records import User
from coatcheck.errors import AccessError, ConflictError, InputError
from coatcheck.vault import destroy_scopes

Role = Literal["operator", "admin"]
SHORTEST_PASSWORD, SESSION_SECONDS = 10, 12 * 3600
MOST_FAILURES, MOST_FAILURES_FROM_ONE_PLACE, THROTTLE_SECONDS = 5, 30, 15 * 60
_HASHER = PasswordHasher()


def _login_hash(desk: Desk, login: str) -> bytes:
    return desk.key_of("login", login.strip().casefold())


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= 1000:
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
    login, password_hash = login.strip(), _hashed(password)
    if not 0 < len(login) <= 100:
        raise InputError("A user needs a name.")
    with desk.write():
        if desk.users.count(
            *[]
            if only_if_first
            else [desk.users.c.login_hash == _login_hash(desk, login)]
        ):
            raise ConflictError("That user exists already.")
        scope_id = desk.vault.create_scope().id
        user = desk.users.add(
            User(
                scope_id=scope_id,
                login=login,
                login_hash=_login_hash(desk, login),
                password_hash=password_hash,
                role=role,
                language=language,
            )
        )
        desk.audit(actor, f"add {role}", user.actor)
    return user


def named(desk: Desk, login: str) -> User | None:
    return desk.users.first(desk.users.c.login_hash == _login_hash(desk, login))


def set_password(desk: Desk, actor: str, user_id: int, password: str) -> None:
    password_hash = _hashed(password)
    with desk.write() as connection:
        user = desk.users.one(user_id)
        user.password_hash = password_hash
        desk.users.save(user)
        connection.execute(
            schema.sessions.delete().where(schema.sessions.c.user_id == user.id)
        )
        connection.execute(
            schema.attempts.delete().where(
                schema.attempts.c.key_hash == user.login_hash
            )
        )
        desk.audit(actor, "set password", user.actor)


def remove(desk: Desk, admin: User, user_id: int) -> None:
    if user_id == admin.id:
        raise InputError("You cannot remove yourself.")
    with desk.write() as connection:
        user = desk.users.one(user_id)
        destroy_scopes(connection, [user.scope_id])
        desk.audit(admin.actor, "remove", user.actor)


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


def is_password(user: User | None, password: str) -> bool:
    """An unknown name takes as long as a wrong password."""
    with suppress(VerificationError):
        return (
            _HASHER.verify(user.password_hash if user else _decoy(), password[:1000])
            and user is not None
        )
    return False


def sign_in(desk: Desk, login: str, password: str, place: str) -> str:
    """The session's token. An attempt counts before it is checked, so parallel guesses gain nothing."""
    attempts, now = schema.attempts, time.time()
    limits = {
        _login_hash(desk, login): MOST_FAILURES,
        desk.key_of("place", place): MOST_FAILURES_FROM_ONE_PLACE,
    }
    with desk.write() as connection:
        for key, most in limits.items():
            if (
                connection.execute(
                    select(func.count()).where(
                        attempts.c.key_hash == key,
                        attempts.c.at > now - THROTTLE_SECONDS,
                    )
                ).scalar_one()
                >= most
            ):
                raise AccessError("Too many attempts. Try again in 15 minutes.")
        connection.execute(
            attempts.insert(), [{"key_hash": key, "at": now} for key in limits]
        )
    user = named(desk, login)
    if not is_password(user, password) or user is None:
        raise AccessError("The name or the password is wrong.")
    token = secrets.token_urlsafe(32)
    with desk.write() as connection:
        connection.execute(
            attempts.delete().where(
                (attempts.c.key_hash == user.login_hash) | (attempts.c.at == now)
            )
        )
        connection.execute(
            schema.sessions.insert().values(
                token_hash=desk.key_of("session", token),
                user_id=user.id,
                expires_at=now + SESSION_SECONDS,
            )
        )
        desk.audit(user.actor, "sign in", user.actor)
    return token


def signed_in(desk: Desk, token: str) -> User | None:
    sessions = schema.sessions.c
    owner = select(sessions.user_id).where(
        sessions.token_hash == desk.key_of("session", token),
        sessions.expires_at > time.time(),
    )
    return desk.users.first(desk.users.c.id.in_(owner))


def sign_out(desk: Desk, token: str) -> None:
    with desk.write() as connection:
        connection.execute(
            schema.sessions.delete().where(
                schema.sessions.c.token_hash == desk.key_of("session", token)
            )
        )
