"""Commands and their results, for people."""

from typing import Any

from archiver.curation.control.send import PATIENCE
from archiver.terminal import counted, printable


def command_line(command: dict[str, Any]) -> str:
    details = command["details"]
    parts = [
        *details.get("patterns", ()),
        *(seed["url"] for seed in details.get("seeds", ())),
        *(f"{kind}={n}" for kind, n in details.get("limits", {}).items()),
        f"{details['seconds']:g} s" if "seconds" in details else "",
        f"for {details['target']}" if details.get("target") else "",
        f"from {details['inherited_from']}" if "inherited_from" in details else "",
        f"({command['reason']})" if command["reason"] else "",
    ]
    return printable(" ".join([command["time"], command["who"], command["action"], *filter(None, parts)]))


def describe_result(result: dict[str, Any]) -> str:
    crawl = " and ".join(result["running"]) or result["crawl"]
    if result["taken_up"]:
        return f"The crawl {crawl} has taken it up ({counted(result['workers'], 'worker')})."
    if result["workers"]:
        return f"Stored, but not every worker of {crawl} has taken it up after {PATIENCE:g} s."
    if result["imported"]:
        return "Stored."
    if result["finished"]:
        return f"Stored. The crawl has finished: to continue it, add -a crawl={crawl} to its command."
    return f"Stored. The crawl {crawl} is not running, and obeys when it is continued."
