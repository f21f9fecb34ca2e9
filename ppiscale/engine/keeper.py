"""Ends a sandbox's processes and deletes its scratch folder once its owner lets go, or dies.

Run as a script, `keeper.py PROCESS_GROUP FOLDER`, with standard input a pipe that only the owner holds.
"""

import contextlib
import os
import shutil
import signal
import sys

if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # a job's manager sends these to all
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(int(sys.argv[1]), signal.SIGKILL)
    for _ in range(2):  # a dying program may still add a file
        shutil.rmtree(sys.argv[2], ignore_errors=True)
