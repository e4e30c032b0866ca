"""Tests of the installed wheel. scripts/check-packages runs them."""

import contextlib
import io
import math
import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grimsey

ROOT = Path(__file__).parents[2]
VAULT = ROOT / "examples/vault"


class Vault(unittest.TestCase):
    def setUp(self) -> None:
        self.app = self.enterContext(grimsey.App(VAULT / "vault.apk", mapping=VAULT / "mapping.txt"))

    def test_values_come_back_as_they_went(self) -> None:
        for value in (None, True, -(2**63), 0.1, math.inf, "null", "a\n\ud800\U0001f600", b"\x00\xff"):
            self.assertEqual(self.app.new("java.util.concurrent.atomic.AtomicReference", value).get(), value)

    def test_objects_are_held_and_passed_on(self) -> None:
        pair = self.app.new("android.util.Pair", "key", self.app.context)
        pair["first"] = "other"
        self.assertEqual((pair["first"], pair["second"].getPackageName()), ("other", "com.example.vault"))
        info = self.app.context.getPackageManager().getPackageInfo("com.example.vault", 64)
        self.assertEqual(info["signatures"][0].toByteArray()[:1], b"\x30")
        self.assertIn("vault.Screen", repr(self.app.blank("vault.Screen")))

    def test_an_object_is_released_with_its_last_reference(self) -> None:
        target = self.app.new("java.lang.Object")
        weak = self.app.new("java.lang.ref.WeakReference", target)
        del target
        for _ in range(3):
            self.app.call("java.lang.System.gc")
        self.assertIsNone(weak.get())

    def test_a_bytearray_gets_what_was_written(self) -> None:
        buffer = bytearray(3)
        self.app.context.getAssets().open("keys/main.txt").read(buffer)
        self.assertEqual(buffer, (VAULT / "assets/keys/main.txt").read_bytes()[:3])

    def test_threads_get_their_own_answers(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            texts = pool.map(lambda number: str(self.app.new("java.math.BigInteger", str(number), 10)), range(100))
        self.assertEqual(list(texts), [str(number) for number in range(100)])

    def test_failures_are_exceptions_and_the_app_goes_on(self) -> None:
        with self.assertRaisesRegex(grimsey.Thrown, "NumberFormatException"):
            self.app.call("java.lang.Integer.parseInt", "x")
        with self.assertRaises(grimsey.Error) as caught:
            self.app.call("vault.Absent.run")
        self.assertEqual(caught.exception.kind, "lookup")
        lost = self.app.new("java.lang.Object")
        with self.assertRaises(grimsey.Timeout):
            self.app.call("java.lang.Thread.sleep", 60_000, timeout=0.1)
        self.assertRaises(grimsey.Error, lost.hashCode)
        self.assertEqual(self.app.context.getPackageName(), "com.example.vault")

    def test_methods_and_strings(self) -> None:
        [method] = self.app.methods(uses="Cipher.init")
        self.assertEqual(self.app.methods("withConstant"), [method])
        self.assertEqual(self.app.methods("no such name"), [])
        sites = self.app.strings(method.signature)
        self.assertEqual(sites[0].result, "https://vault.example.com/login")
        self.assertIn("not a constant", str(sites[-1].error))


class Opening(unittest.TestCase):
    def test_a_missing_file_is_named(self) -> None:
        self.assertRaisesRegex(grimsey.Error, "absent.apk", grimsey.App, "absent.apk")

    def test_the_page_prints_what_it_shows(self) -> None:
        [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
        with contextlib.chdir(ROOT), contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, {})  # noqa: S102
        self.assertEqual(printed.getvalue().splitlines(), re.findall(r"# (.*)", code))
