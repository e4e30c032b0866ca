"""An app and its objects, and Python's values as a batch spells them."""

from __future__ import annotations

import functools
import itertools
import math
import os
import weakref
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._batch import Batch, Error, Json, error_of, run

File: TypeAlias = "str | os.PathLike[str]"
Argument: TypeAlias = "bool | int | float | str | bytes | bytearray | Object | Sequence[Argument] | None"

_ELEMENT = "Ljava/lang/reflect/Array;->get(Ljava/lang/Object;I)Ljava/lang/Object;"


@dataclass(frozen=True)
class Method:
    """A row of `grimsey methods`. `App.call` takes its `signature`."""

    signature: str
    shipped: str
    modifiers: str
    size: int


@dataclass(frozen=True)
class Site:
    """A row of `grimsey strings`. It has a `result` or else an `error`."""

    caller: str
    pc: int
    decoder: str
    result: Any
    error: Error | None


class Object:
    """A Java object, which the VM holds while Python does. `it.name(...)` calls a method, and `it["name"]` is a field."""

    def __init__(self, app: App, name: str, description: str) -> None:
        self._app, self._name, self._description = app, name, description

    def __getattr__(self, method: str) -> Callable[..., Any]:
        # Python and its tools probe for such names.
        if method.startswith("_"):
            raise AttributeError(method)
        return functools.partial(self._app.call, method, receiver=self)

    def __getitem__(self, field: str) -> Any:
        return self._app.get(field, receiver=self)

    def __setitem__(self, field: str, value: Argument) -> None:
        self._app.set(field, value, receiver=self)

    # Or else Python would count through `__getitem__`.
    __iter__ = None

    def __str__(self) -> str:
        return str(self._app.call("toString", receiver=self))

    def __repr__(self) -> str:
        return self._description


class App:
    """The code of a class path, in a confined VM of its own.

    `timeout` is in seconds, for each call. `returns` is as `--return`, and `options` are any others of `grimsey call`.
    """

    def __init__(
        self,
        *class_path: File,
        mapping: File | None = None,
        timeout: float | None = None,
        returns: Mapping[str, str] | None = None,
        options: Sequence[str] = (),
    ) -> None:
        if isinstance(options, str):
            raise TypeError("options must be a list of words")
        paths = [os.path.abspath(path) for path in class_path]
        if not paths or any(os.pathsep in path for path in paths):
            raise ValueError(f"give one or more paths, with no {os.pathsep!r} in them")
        self._program = ["--class-path", os.pathsep.join(paths)]
        if mapping is not None:
            self._program += ["--mapping", os.path.abspath(mapping)]
        self._options = [*self._program, *options]
        if timeout is not None:
            self._options += ["--timeout", str(timeout)]
        for member, value in (returns or {}).items():
            self._options += ["--return", f"{member}={value}" if value else member]
        # The VM lets go of an object when its name is used again, so the free names take turns.
        self._free_names: deque[str] = deque()
        self._new_names = map(str, itertools.count())
        self._batch = Batch(self._options)
        self._close = weakref.finalize(self, self._batch.close)
        try:
            self.get("java.lang.Boolean.TRUE")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Ends the VM."""
        self._close()

    def __enter__(self) -> App:  # noqa: PYI034 (`Self` needs Python 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def context(self) -> Object:
        """The app's `Application`, which is started when it is first wanted."""
        application: Object = self.call("android.app.ActivityThread.currentApplication")
        return application

    def call(
        self,
        method: str,
        *arguments: Argument,
        receiver: Argument = None,
        as_caller: str | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Calls `pkg.Cls.name` or `Lpkg/Cls;->name(I)V`. A `bytearray` gets what the method wrote into it."""
        request = {"method": method, "args": self._encode(arguments), "as_caller": as_caller, "timeout": timeout}
        result, answer = self._ask(request, receiver)
        for change in answer.get("changed", []):
            argument = arguments[change["argument"] - 1]
            if isinstance(argument, bytearray):
                argument[:] = bytes.fromhex(change["value"]["bytes"])
        return result

    def new(self, class_name: str, *arguments: Argument) -> Any:
        """Calls a constructor."""
        return self.call(f"{class_name}.<init>", *arguments)

    def blank(self, class_name: str) -> Object:
        """An object whose constructor has not run."""
        request = {"method": "java.util.Objects.requireNonNull", "args": [{"blank": class_name}]}
        made: Object = self._ask(request)[0]
        return made

    def get(self, field: str, *, receiver: Argument = None) -> Any:
        """Reads `pkg.Cls.name`."""
        return self._ask({"field": field}, receiver)[0]

    def set(self, field: str, value: Argument, *, receiver: Argument = None) -> None:
        """Writes `pkg.Cls.name`, even if it is final."""
        self._ask({"field": field, "set": self._encode(value)}, receiver)

    def methods(self, pattern: str = "*", *, uses: str | None = None) -> list[Method]:
        """Lists methods as `grimsey methods` does. No code is run."""
        rows = run("methods", "--json", *self._program, *([] if uses is None else [f"--uses={uses}"]), "--", pattern)
        return [Method(row["method"], row["shipped"], row["modifiers"], row["size"]) for row in rows]

    def strings(self, decoder: str | None = None) -> list[Site]:
        """Decodes strings as `grimsey strings` does, in another VM."""
        rows = run("strings", "--json", *self._options, *([] if decoder is None else [f"--decoder={decoder}"]))
        return [Site(row["caller"], row["pc"], row["decoder"], row.get("result"), error_of(row)) for row in rows]

    def _ask(self, request: Json, receiver: Argument = None) -> tuple[Any, Json]:
        try:
            name = self._free_names.popleft()
        except IndexError:
            name = next(self._new_names)
        held = Object(self, name, "")
        weakref.finalize(held, self._free_names.append, name)
        answer = self._batch.ask({**request, "receiver": self._encode(receiver), "keep": name, "typed": True})
        return self._decode(answer["result"], held), answer

    def _encode(self, value: Argument) -> Any:
        match value:
            case Object() if value._app is not self:
                raise ValueError(f"{value!r} belongs to another App")
            case Object():
                return {"ref": value._name}
            case bytes() | bytearray():
                return {"bytes": value.hex()}
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case int() if not -(2**63) <= value < 2**63:
                raise OverflowError(f"{value} does not fit a long; pass it as text for a BigInteger")
            case None | bool() | int() | float() | str():
                return value
            case Sequence():
                return [self._encode(item) for item in value]
        raise TypeError(f"a {type(value).__name__} cannot be passed to Java")

    def _decode(self, value: Any, held: Object) -> Any:
        match value:
            case {"bytes": digits}:
                return bytes.fromhex(digits)
            case {"float": text}:
                return float(text)
            case {"class": name, "text": text}:
                held._description = f"<{ascii(name)[1:-1]} {text!r}>"
                return held
            case list():
                return [
                    self.call(_ELEMENT, held, index) if _has_object(item) else self._decode(item, held)
                    for index, item in enumerate(value)
                ]
        return value


def _has_object(value: Any) -> bool:
    return any(map(_has_object, value)) if isinstance(value, list) else isinstance(value, dict) and "class" in value
