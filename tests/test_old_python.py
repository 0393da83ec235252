"""A Python that gets possessive quantifiers wrong is refused, whatever its version says."""

import subprocess
import sys

import pytest

from support.crawl import PATIENCE, ROOT, environment

FAULTY = """
import re, runpy, sys
real = re.fullmatch
re.fullmatch = lambda pattern, *rest: real("a" if pattern == "(?:ab?c)*+" else pattern, *rest)
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.parametrize("command", ["archiver --version", "scrapy list"])
def test_a_faulty_python_is_refused_in_one_line(command):
    line = [sys.executable, "-c", FAULTY, *command.split()]
    result = subprocess.run(
        line, cwd=ROOT, env=environment(), capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    [message] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "") and "Python 3.11.5 or later" in message
