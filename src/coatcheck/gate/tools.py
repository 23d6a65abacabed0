"""The gate around a function that a model calls."""

import asyncio
import functools
import inspect
import sqlite3
from collections import abc
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator
from typing import Any, Protocol, TypeVar, cast

from propcache import cached_property
from pydantic_core import to_jsonable_python

from coatcheck.errors import ToolError
from coatcheck.gate.calls.annotations import as_annotated, schema_of
from coatcheck.gate.calls.declared import Fields, Tool
from coatcheck.gate.calls.objects import COLLECTIONS, texts_of, with_texts
from coatcheck.gate.mapping import Mapping

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Doors(Protocol):
    """What a guarded function needs of its scope."""

    mapping: Mapping

    @property
    def mask(self) -> Callable[..., Any]: ...

    def restore_call(self, tool: Tool, arguments: Any) -> Any: ...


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
        self._description = inspect.getdoc(function) or ""
        self._signature = _signature(function)

    def opened(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> inspect.BoundArguments:
        """The arguments with real values, each of the type that it was given in."""
        bound = self._signature.bind(*args, **kwargs)
        given = {name: texts_of(value) for name, value in bound.arguments.items()}
        restored = self._scope.restore_call(self._tool, given)
        for name, texts in zip(given, restored.values(), strict=True):
            annotation = self._signature.parameters[name].annotation
            value = bound.arguments[name]
            bound.arguments[name] = with_texts(value, texts, annotation, self._typed)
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

    @cached_property
    def _tool(self) -> Tool:
        fields = Fields(schema_of(self._signature), strings=_EVERY_NAME)
        return Tool(self._name, fields, self._description, is_trusted=self._trusted)

    def _typed(self, given: str, restored: str, annotation: Any) -> Any:
        """A token that stood for a number becomes one, unless a string is asked for."""
        found = self._scope.mapping.tokens_in(given)
        is_alone = len(found) == 1 and found[0][:2] == (0, len(given))
        entry = self._scope.mapping.index.entries[found[0].token] if is_alone else None
        return as_annotated(restored, annotation, bool(entry and entry.is_number))


class _EveryName:
    def __contains__(self, name: object) -> bool:
        return True


_EVERY_NAME = _EveryName()


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function, eval_str=True)
    except NameError:  # an annotation names what exists only for type checkers
        return inspect.signature(function)


def _with_field_names(result: Any) -> Any:
    """Named tuples and database rows as objects, since a name tells what a value is."""
    if hasattr(result, "_asdict"):
        result = result._asdict()
    elif isinstance(result, sqlite3.Row):
        result = dict(result)
    if isinstance(result, abc.Mapping):
        return {key: _with_field_names(value) for key, value in result.items()}
    if isinstance(result, (*COLLECTIONS, Iterator)):
        return [_with_field_names(item) for item in result]
    return result
