"""Runs an `archiver` command in this process. An ArchiverError reaches the test as it was raised."""

import json

from typer.testing import CliRunner

from archiver.cli import app


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def printed(*words):
    """The output of a command that must succeed."""
    result = invoke(*words)
    assert result.exit_code == 0, result.output
    return result.stdout


def answered(*words):
    """That output. With `--json`, the result without the provenance that each must have."""
    output = printed(*words)
    return result_in(output) if "--json" in words else output


def result_in(output):
    result = json.loads(output, parse_constant=_not_json)
    assert result.pop("provenance")["version"]
    return result


def _not_json(constant):
    raise AssertionError(f"JSON has no {constant}")
