"""Open an APK, call its methods and hold its objects, with no device.

with grimsey.App("app.apk") as app:
    print(app.call("com.example.Strings.decode", b"\\x0a\\x1b", 7))
"""

from ._app import App, Argument, Method, Object, Site
from ._batch import EXECUTABLE, Error, Thrown, Timeout

__all__ = ["EXECUTABLE", "App", "Argument", "Error", "Method", "Object", "Site", "Thrown", "Timeout"]
