"""Follows a page of the manual as a reader would: saves its files, and types its commands in a shell."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from support.ports import free_port

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"(?:[Ss]ave\s+this\s+as\s+`([^`]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)
PATIENCE = 300  # seconds; only a test that fails waits this long


@dataclass
class Step:
    commands: str
    files: dict[str, str]  # to save first
    promised: list[str] = field(default_factory=list)  # lines of output

    def unkept(self, output):
        """The promised lines that the output lacks."""
        said = " ".join(output.split())
        patterns = {line: re.escape(" ".join(line.split())).replace("…", ".*") for line in self.promised}
        return [line for line, pattern in patterns.items() if not re.search(pattern, said)]


def steps_of(page, replacements):
    text, steps, files = (DOCS / page).read_text("utf-8"), [], {}
    for old, new in replacements.items():
        text = text.replace(old, new)
    for name, language, block in BLOCK.findall(text):
        if name:
            files[name] = block
        elif language == "sh":
            steps.append(Step(block, files))
            files = {}
        elif language == "text":
            steps[-1].promised += block.splitlines()
    return steps


class Terminal:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            **{name: value for name, value in os.environ.items() if name != "REDIS_URL"},
            "ARCHIVER_PROXY": "none",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }

    def use_settings(self, **settings):
        """For all later commands, which can then be typed as they stand."""
        lines = [f"{name} = {value!r}\n" for name, value in settings.items()]
        (self.folder / "practice.py").write_text("".join(["from archiver.settings import *\n", *lines]))
        self.environment |= {"SCRAPY_SETTINGS_MODULE": "practice", "PYTHONPATH": str(self.folder)}

    def start(self, step, output=subprocess.PIPE):
        for name, content in step.files.items():
            (self.folder / name).write_text(content, "utf-8")
        return subprocess.Popen(
            ["bash", "-ec", step.commands],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, step, status=0):
        with self.start(step) as shell:
            try:
                output = shell.communicate(timeout=PATIENCE)[0]
            except subprocess.TimeoutExpired:
                os.killpg(shell.pid, signal.SIGKILL)
                raise
        assert (shell.returncode, step.unkept(output)) == (status, []), step.commands + output
        return output

    @contextmanager
    def running(self, step):
        """A command that serves. It is ready when it mentions Ctrl-C, and is stopped by that."""
        with self.start(step) as shell:
            try:
                output = ""
                while "Ctrl-C" not in output and (line := shell.stdout.readline()):
                    output += line
                assert "Ctrl-C" in output and not step.unkept(output), step.commands + output
                yield output
            finally:
                if shell.poll() is None:
                    os.killpg(shell.pid, signal.SIGINT)
                rest = shell.communicate(timeout=PATIENCE)[0]
        assert "Traceback" not in rest


class Walkthrough:
    """Its steps by name, on ports that are free."""

    def __init__(self):
        self.port, self.replay_port = free_port(), free_port()
        replacements = {
            "8700": str(self.port),
            "8080": str(self.replay_port),
            "archiver replay": f"archiver replay --port {self.replay_port}",
        }
        (
            self.install,
            self.serve,
            self.seeds,
            self.crawl,
            self.first_qa,
            self.why,
            self.exclude,
            self.crawl_again,
            self.second_qa,
            self.replay,
            self.own_sites,
        ) = steps_of("walkthrough.md", replacements)
        for step in (self.crawl, self.crawl_again):
            assert f"ARCHIVER_CONNECT_TO='*=127.0.0.1:{self.port}'" in step.commands, (
                "would leave this machine"
            )
