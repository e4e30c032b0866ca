"""The `grimsey` command of the wheel."""

import os
import signal
import sys

from . import EXECUTABLE


def main() -> None:
    # Python ignores these, and the executable would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(EXECUTABLE, [str(EXECUTABLE), *sys.argv[1:]])


if __name__ == "__main__":
    main()
