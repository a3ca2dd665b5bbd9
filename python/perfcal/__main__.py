"""The `perfcal` command of a wheel."""

import os
import signal
import sys

from perfcal._native import PROGRAM


def main() -> None:
    # Python ignores these, and the program would pass that on to the kernels and compilers that it starts.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["perfcal", *sys.argv[1:]])


if __name__ == "__main__":
    main()
