"""The executable, and a conversation with `grimsey call --batch`."""

import contextlib
import itertools
import json
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

EXECUTABLE = Path(__file__).with_name("grimsey")

_SECONDS_TO_END = 10

Json = dict[str, Any]


class Error(Exception):
    """A call without a result. `kind` is as in a batch's answer, and `denied` has the options that would allow more."""

    def __init__(self, message: str, kind: str = "start", denied: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.denied = list(denied)


class Thrown(Error):
    """The method threw. The message is the Java stack trace."""


class Timeout(Error):
    """The time ran out. The next call gets a new VM, without this one's objects."""


def error_of(answer: Json) -> Error | None:
    if "error" not in answer:
        return None
    kind = {"thrown": Thrown, "timeout": Timeout}.get(answer["kind"], Error)
    return kind(answer["error"], answer["kind"], [denial["option"] for denial in answer.get("denied", [])])


def _ended(status: int) -> Error:
    return Error(f"grimsey exited with status {status}; standard error says why", "options" if status == 2 else "start")


def run(*arguments: str) -> list[Json]:
    """The lines that a command prints as JSON."""
    done = subprocess.run([EXECUTABLE, *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False)
    lines: list[Json] = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode != 0:
        raise (error_of(lines[-1]) if lines else None) or _ended(done.returncode)
    return lines


class Batch:
    """Standard error stays the process's own, so that grimsey escapes what the code prints to a terminal."""

    def __init__(self, options: Sequence[str]) -> None:
        command = [str(EXECUTABLE), "call", "--batch", *options]
        # In a session of its own, it outlives a Ctrl-C that Python catches. It ends with its input.
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._ids = itertools.count()
        self._lock = threading.Lock()

    def ask(self, request: Json) -> Json:
        with self._lock:
            if self._requests.closed:
                raise ValueError("the app is closed")
            number = next(self._ids)
            line = json.dumps({**request, "id": number}).encode() + b"\n"
            # If the VM did not start, the reason is waiting to be read.
            with contextlib.suppress(BrokenPipeError):
                self._requests.write(line)
                self._requests.flush()
            for line in self._answers:
                answer: Json = json.loads(line)
                # Any other is the answer to a call that was interrupted.
                if answer.get("id", number) == number:
                    if error := error_of(answer):
                        raise error
                    return answer
            raise _ended(self._process.wait())

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()
        try:
            self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._answers.close()
