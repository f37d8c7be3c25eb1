"""Tells which files of a folder are opened, by inotify."""

import contextlib
import ctypes
import os
import struct
from collections import Counter

OPENED, CLOSED, IS_FOLDER = 0x20, 0x10, 0x40000000
HEADER = struct.Struct("iIII")


class OpenCounter:
    def __init__(self, folder):
        libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        # Equal events in a row are merged, and the closings between them prevent that.
        assert libc.inotify_add_watch(self._descriptor, bytes(folder), OPENED | CLOSED) >= 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._descriptor)

    def take(self):
        """How often each file has been opened since the last call."""
        events, opened = b"", Counter()
        with contextlib.suppress(BlockingIOError):
            while True:
                events += os.read(self._descriptor, 1 << 16)
        offset = 0
        while offset < len(events):
            _, mask, _, size = HEADER.unpack_from(events, offset)
            offset += HEADER.size + size
            if mask & OPENED and not mask & IS_FOLDER:
                opened[events[offset - size : offset].rstrip(b"\0").decode()] += 1
        return dict(opened)
