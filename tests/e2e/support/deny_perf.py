"""Runs a command with perf_event_open denied, as a container's seccomp profile does. For x86-64."""

import ctypes
import errno
import os
import struct
import sys

PERF_EVENT_OPEN, SET_SECCOMP, SET_NO_NEW_PRIVS, FILTER_MODE = 298, 22, 38, 2
RULES = [
    (0x20, 0, 0, 0),  # Load the call's number.
    (0x15, 0, 1, PERF_EVENT_OPEN),  # If it is this one,
    (0x06, 0, 0, 0x50000 | errno.EPERM),  # fail;
    (0x06, 0, 0, 0x7FFF0000),  # else allow it.
]

if __name__ == "__main__":
    rules = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in RULES))
    program = struct.pack("HP", len(RULES), ctypes.addressof(rules))
    prctl, zero = ctypes.CDLL(None).prctl, ctypes.c_ulong(0)
    assert prctl(SET_NO_NEW_PRIVS, ctypes.c_ulong(1), zero, zero, zero) == 0
    assert prctl(SET_SECCOMP, ctypes.c_ulong(FILTER_MODE), program, zero, zero) == 0
    os.execvp(sys.argv[1], sys.argv[1:])
