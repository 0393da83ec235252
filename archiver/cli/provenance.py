"""What every JSON result says of its own making: our version, the command line, and what was read."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from archiver import __version__
from archiver.terminal import PROVENANCE

# The parameters whose paths are written. Any other path is an input.
OUTPUTS = {"out", "into", "html", "csv", "plot", "nodes", "seeds", "seeds_out", "wacz", "spill"}
# A setting or a parameter, such as -s HTTPPROXY_AUTH=... or sc://host/;token=...
_SECRET = re.compile(r"(?is)((?:pass(?:w[a-z]+)?|secret|token|keys?|auth|cookies?|headers|logins?)=).+")


class Recording(TyperGroup):
    """The `archiver` command itself, which alone sees the whole command line."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        PROVENANCE.clear()
        if "--json" in args:
            command = ["archiver", *map(_without_secrets, args)]
            PROVENANCE.update(version=__version__, command=command, directory=str(Path.cwd()), inputs=[])
        return super().resolve_command(ctx, args)


def _without_secrets(word: str) -> str:
    from archiver.seeds.address import BLANK
    from archiver.seeds.passwords import blank_passwords

    name = found[0] if (found := re.match(r"[\w-]+=", word)) else ""
    return _SECRET.sub(rf"\1{BLANK}", name + blank_passwords(word.removeprefix(name)))


def note_inputs(paths: Iterable[Path]) -> None:
    """A command calls this itself only for the paths that are no parameter of their own."""
    if PROVENANCE:
        found = (str(path.absolute()) for path in paths if path.exists())
        PROVENANCE["inputs"] = list(dict.fromkeys([*PROVENANCE["inputs"], *found]))


def note_all_inputs(app: typer.Typer) -> None:
    """Makes each command of `app`, and of its groups, note the paths that it is given."""
    for command in app.registered_commands:
        command.callback = command.callback and _noting(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            note_all_inputs(group.typer_instance)


def _noting(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def run(**parameters: Any) -> Any:
        for name, value in parameters.items():
            if name not in OUTPUTS:
                values = value if isinstance(value, list | tuple) else [value]
                note_inputs(each for each in values if isinstance(each, Path))
        return command(**parameters)

    return run
