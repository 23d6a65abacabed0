"""The gate around a function that a model calls."""

import asyncio
import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from types import UnionType
from typing import Annotated, Any, Protocol, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from coatcheck.errors import ToolError

_Function = TypeVar("_Function", bound=Callable[..., Any])
_COLLECTIONS = (list, tuple, set, frozenset)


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
            return guard.masked(function(*bound.args, **bound.kwargs))
        except Exception as error:
            failure = guard.masked_error(error)
        raise failure  # outside the handler, or the original would be its context

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        bound = await asyncio.to_thread(guard.opened, args, kwargs)
        try:
            result = await function(*bound.args, **bound.kwargs)
            return await asyncio.to_thread(guard.masked, result)
        except Exception as error:
            failure = await asyncio.to_thread(guard.masked_error, error)
        raise failure

    return cast(
        _Function, call_async if inspect.iscoroutinefunction(function) else call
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
        plain = to_jsonable_python(result, fallback=str)
        return self._scope.mask(plain, door="tool_results")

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
        item_annotation = _item_annotation(annotation)
        if isinstance(value, Mapping):
            pairs = [
                (self._restored(key, str), self._restored(item, item_annotation))
                for key, item in value.items()
            ]
            return value if pairs == list(value.items()) else dict(pairs)
        if isinstance(value, _COLLECTIONS):
            items = [self._restored(item, item_annotation) for item in value]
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
            strings=["value"] if _takes_text(annotation) else [],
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
    except (
        NameError
    ):  # an annotation names something that exists only for type checkers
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


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The members of a union, without `Annotated` around them."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for member in get_args(annotation):
            yield from _alternatives(member)
    else:
        yield annotation


def _takes_text(annotation: Any) -> bool:
    members = (each for each in _alternatives(annotation) if each is not type(None))
    first = next(members, None)
    if isinstance(first, str):  # not evaluated
        return first.split("|")[0].strip() == "str"
    return isinstance(first, type) and issubclass(first, str)


def _item_annotation(annotation: Any) -> Any:
    """Of a list's items or a mapping's values. `*args: str` is its own."""
    for member in _alternatives(annotation):
        arguments = [each for each in get_args(member) if each is not Ellipsis]
        if arguments:
            return arguments[-1]
    return annotation
