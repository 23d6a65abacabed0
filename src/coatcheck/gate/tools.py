"""The gate around a function that a model calls."""

import asyncio
import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from coatcheck.errors import ToolError

if TYPE_CHECKING:
    from coatcheck.gate.scope import Scope

_Function = TypeVar("_Function", bound=Callable[..., Any])
_MAY_HOLD_TOKENS = (str, list, tuple, dict, BaseModel)


def guarded(scope: "Scope", function: _Function, trusted: bool) -> _Function:
    signature, name = (
        inspect.signature(function),
        getattr(function, "__name__", type(function).__name__),
    )
    strings = {
        key
        for key, each in signature.parameters.items()
        if {str, "str"} & {each.annotation, *get_args(each.annotation)[:1]}
    }

    def opened(args: tuple[Any, ...], kwargs: dict[str, Any]) -> inspect.BoundArguments:
        bound = signature.bind(*args, **kwargs)
        for key, value in bound.arguments.items():
            if isinstance(value, _MAY_HOLD_TOKENS):
                plain = {key: to_jsonable_python(value, fallback=repr)}
                restored = scope.restore_arguments(
                    name, plain, trusted=trusted, strings=strings
                )
                if restored != plain:
                    bound.arguments[key] = (
                        type(value).model_validate(restored[key])
                        if isinstance(value, BaseModel)
                        else restored[key]
                    )
        return bound

    def masked(result: Any) -> Any:
        return scope.mask(to_jsonable_python(result, fallback=str), door="tool_results")

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        bound = opened(args, kwargs)
        try:
            return masked(function(*bound.args, **bound.kwargs))
        except Exception as error:
            failure = _masked_error(scope, error)
        raise failure  # outside the handler, or the original would travel along as its context

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        bound = await asyncio.to_thread(opened, args, kwargs)
        try:
            return await asyncio.to_thread(
                masked, await function(*bound.args, **bound.kwargs)
            )
        except Exception as error:
            failure = await asyncio.to_thread(_masked_error, scope, error)
        raise failure

    return cast(
        _Function, call_async if inspect.iscoroutinefunction(function) else call
    )


def _masked_error(scope: "Scope", error: Exception) -> Exception:
    """A new exception of the same class where that can be, with none of the old one's attributes or frames."""
    message = str(scope.mask(str(error), door="tool_results"))
    try:
        return type(error)(message)
    except Exception:
        return ToolError(f"{type(error).__name__}: {message}")
