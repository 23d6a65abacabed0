"""The gate around a function that a model calls."""

import asyncio
import copy
import dataclasses
import functools
import inspect
import sqlite3
from collections import deque
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator, Mapping
from enum import Enum
from typing import Any, Protocol, TypeVar, cast

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from coatcheck.errors import ToolError
from coatcheck.gate.annotations import annotation_of_item, takes_text

_Function = TypeVar("_Function", bound=Callable[..., Any])
_COLLECTIONS = (list, tuple, set, frozenset, deque)


class _Doors(Protocol):
    """What a guarded function needs of its scope."""

    @property
    def mask(self) -> Callable[..., Any]: ...

    @property
    def restore_arguments(self) -> Callable[..., Any]: ...


def guarded(scope: _Doors, function: _Function, trusted: bool) -> _Function:
    guard = _Guard(scope, function, trusted)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        bound = guard.opened(args, kwargs)
        try:
            result = function(*bound.args, **bound.kwargs)
            if inspect.isawaitable(result) or isinstance(result, AsyncIterable):
                return guard.awaited(lambda: result)
            return guard.masked(result)
        except Exception as error:
            failure = guard.masked_error(error)
        raise failure  # outside the handler, or the original would be its context

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        bound = await asyncio.to_thread(guard.opened, args, kwargs)
        return await guard.awaited(lambda: function(*bound.args, **bound.kwargs))

    return cast(_Function, call_async if _is_async(function) else call)


def _is_async(function: Callable[..., Any]) -> bool:
    return any(
        inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each)
        for each in (function, type(function).__call__)
    )


class _Guard:
    def __init__(
        self, scope: _Doors, function: Callable[..., Any], trusted: bool
    ) -> None:
        self._scope = scope
        self._trusted = trusted
        self._name = getattr(function, "__name__", type(function).__name__)
        self._signature = _signature(function)

    def opened(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> inspect.BoundArguments:
        """The arguments with real values, each of the type that it was given in."""
        bound = self._signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            annotation = self._signature.parameters[name].annotation
            bound.arguments[name] = self._restored(value, annotation)
        return bound

    def masked(self, result: Any) -> Any:
        plain = to_jsonable_python(_with_field_names(result), fallback=str)
        return self._scope.mask(plain, door="tool_results")

    async def awaited(
        self, start: Callable[[], Awaitable[Any] | AsyncIterable[Any]]
    ) -> Any:
        """The masked result. That of a generator is a list."""
        try:
            running = start()
            if isinstance(running, AsyncIterable):
                result = [item async for item in running]
            else:
                result = await running
            return await asyncio.to_thread(self.masked, result)
        except Exception as error:
            failure = await asyncio.to_thread(self.masked_error, error)
        raise failure

    def masked_error(self, error: Exception) -> Exception:
        """A new exception, of the same class if possible, with nothing of the old."""
        message = str(self._scope.mask(str(error), door="tool_results"))
        try:
            return type(error)(message)
        except Exception:
            return ToolError(f"{type(error).__name__}: {message}")

    def _restored(self, value: Any, annotation: Any) -> Any:
        """The very same object, if it holds no token."""
        if isinstance(value, str) and not isinstance(value, Enum):
            return self._restored_text(value, annotation)
        if isinstance(value, BaseModel) or _is_dataclass_instance(value):
            return self._restored_record(value)
        if isinstance(value, Mapping):
            pairs = [
                (
                    self._restored(key, str),
                    self._restored(item, annotation_of_item(annotation, key)),
                )
                for key, item in value.items()
            ]
            return value if pairs == list(value.items()) else dict(pairs)
        if isinstance(value, _COLLECTIONS):
            items = [
                self._restored(item, annotation_of_item(annotation, index))
                for index, item in enumerate(value)
            ]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return getattr(value, "_make", type(value))(items)
        return value

    def _restored_text(self, text: str, annotation: Any) -> Any:
        """A token that stood for a number becomes one, unless a string is asked for."""
        restored = self._scope.restore_arguments(
            self._name,
            {"value": text},
            trusted=self._trusted,
            strings=["value"] if takes_text(annotation) else [],
        )["value"]
        return text if restored == text else restored

    def _restored_record(self, record: Any) -> Any:
        """A copy, since validators and `__post_init__` have run once already."""
        changed = {}
        for name, value, annotation in _fields(record):
            restored = self._restored(value, annotation)
            if restored is not value:
                changed[name] = restored
        if not changed:
            return record
        if isinstance(record, BaseModel):
            return record.model_copy(update=changed)
        record = copy.copy(record)
        for name, restored in changed.items():
            object.__setattr__(record, name, restored)  # it may be frozen
        return record


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function, eval_str=True)
    except NameError:  # an annotation names what exists only for type checkers
        return inspect.signature(function)


def _is_dataclass_instance(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and not isinstance(value, type)


def _fields(record: Any) -> Iterator[tuple[str, Any, Any]]:
    """The name, value and annotation of each."""
    if isinstance(record, BaseModel):
        declared = type(record).model_fields
        for name, value in record:
            yield name, value, declared[name].annotation if name in declared else Any
        return
    for field in dataclasses.fields(record):
        yield field.name, getattr(record, field.name, None), field.type


def _with_field_names(result: Any) -> Any:
    """Named tuples and database rows as objects, since a name tells what a value is."""
    if hasattr(result, "_asdict"):
        result = result._asdict()
    elif isinstance(result, sqlite3.Row):
        result = dict(result)
    if isinstance(result, Mapping):
        return {key: _with_field_names(value) for key, value in result.items()}
    if isinstance(result, (*_COLLECTIONS, Iterator)):
        return [_with_field_names(item) for item in result]
    return result
