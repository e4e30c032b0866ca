"""Start a VM inside Python, and call in both directions."""

import os

import jpype  # type: ignore[import-not-found]

jpype.startJVM()
java = jpype.JPackage("java")
print("the VM is the home's:", java.lang.System.getProperty("java.vm.name") == os.environ["VM"])
words = java.util.ArrayList(["pear", "fig", "banana"])
words.sort(java.util.Comparator @ (lambda a, b: len(a) - len(b)))
print(words, java.math.BigInteger("7").pow(40))
try:
    java.lang.Integer.parseInt("seven")
except java.lang.NumberFormatException as error:
    print(error.getMessage())
