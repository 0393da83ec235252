"""A curator's commands, with their JSON read."""

from support.command import invoke, result_in


def answer(*words, code=0):
    """With `code=None`, whatever the exit status."""
    result = invoke(*words, "--json")
    assert code in (None, result.exit_code), result.output
    return result_in(result.stdout)


def qa(collection, *words, code=None):
    return answer("qa", collection, *words, code=code)
