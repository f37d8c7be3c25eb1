#!/usr/bin/env python3
"""Prints the failed tests of a JUnit report, if they are few and all may have failed by chance."""

import sys
from xml.etree import ElementTree

from count_tests import outcome

MOST = 5

if __name__ == "__main__":
    cases = ElementTree.parse(sys.argv[1]).iter("testcase")
    failed = [case for case in cases if outcome(case) == "failed"]
    marks = [case.find("properties/property[@name='may_fail_by_chance']") for case in failed]
    names = [mark.attrib["value"] for mark in marks if mark is not None]
    if len(names) == len(failed) <= MOST:
        sys.stdout.writelines(f"{name}\n" for name in names)
