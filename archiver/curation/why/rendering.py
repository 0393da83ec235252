"""Says whether a captured page was rendered, why or why not, and what that found."""

from typing import Any

from archiver.crawls.log import LogLine
from archiver.crawls.outcomes.scripts import INSTALL, TURN_ON
from archiver.crawls.outcomes.words import WHY_RENDERED, gain_in_words
from archiver.curation.why.answer import Answer
from archiver.frontier import reasons
from archiver.frontier import render_notes as notes
from archiver.web.pages.walls import SHELL
from archiver.web.rendering import CRASHED, MEMORY_LIMIT, NOT_LOADED, TIME_LIMIT

_BOTH = "Raise ARCHIVER_RENDER_REQUESTS and ARCHIVER_RENDER_TIMEOUT for more."
_FAULTS = {
    TIME_LIMIT: "Its scripts were stopped at the time limit, ARCHIVER_RENDER_TIMEOUT.",
    MEMORY_LIMIT: "Its scripts were stopped at the memory limit, ARCHIVER_RENDER_MEMORY.",
    "request-limit": "Its scripts were stopped at the limit on requests, ARCHIVER_RENDER_REQUESTS.",
    "scroll-limit": f"The browser stopped scrolling before the end. {_BOTH}",
    "press-limit": f"The browser stopped pressing its buttons before they ran out. {_BOTH}",
    "consent:still-asked": "The browser did not get past its cookie banner.",
    "render-limit:rounds": "Its scripts kept asking for more. Raise ARCHIVER_RENDER_REQUESTS to go on.",
    CRASHED: "It crashed in the browser.",
    NOT_LOADED: "The browser did not load it.",
    notes.NO_DATA: "It stayed empty, as its scripts could not get their data.",
    notes.EMPTY: "It stayed empty.",
}


def tell_capture(answer: Answer, line: LogLine) -> None:
    if notes.BY_SCRIPT in line.annotations:
        answer.notes.append(f"The page {line.via} asked for it while it was rendered.")
        answer.details["asked_by"] = line.via


def tell_render(answer: Answer, page: LogLine, render: LogLine | None, is_pending: bool, patch: str) -> None:
    """`patch` is the command that renders it again."""
    if render and not is_pending:
        text, remedy = _rendered(render, patch) if render.status > 0 else _unrendered(render, patch)
        answer.notes.append(text)
        answer.remedy = answer.remedy or remedy or None
        answer.details["render"] = _details(render)
    elif is_pending:
        answer.notes.append("It is waiting to be rendered in a browser.")
        answer.details["render"] = {"state": "pending"}
    elif SHELL in page.annotations:
        answer.notes.append("It is empty until its scripts have run, and it was not rendered.")
        answer.remedy = answer.remedy or TURN_ON


def _rendered(line: LogLine, patch: str) -> tuple[str, str]:
    found = line.annotations
    why = WHY_RENDERED.get(notes.value_of(found, notes.WHY), "it was asked for")
    gain = gain_in_words(notes.gain_in(found))
    result = f"That added {gain}." if gain else "That added nothing that the crawl did not have."
    faults = [text for note, text in _FAULTS.items() if note in found]
    remedy = f"To render it again, run {patch}." if faults and notes.EMPTY not in found else ""
    return " ".join([f"It was rendered in a browser, because {why}.", result, *faults]), remedy


def _unrendered(line: LogLine, patch: str) -> tuple[str, str]:
    reason = next(iter(line.annotations), "")
    if reason == reasons.PASSED_OVER:
        return (
            "It was not rendered: it is built like other pages, whose scripts were not seen to add anything, "
            "or its own scripts no longer exist.",
            "",
        )
    if reason == reasons.NO_BROWSER:
        return "It was not rendered, as Chromium is missing or does not start.", INSTALL
    if reason.startswith(reasons.RENDER_FAILED):
        return f"The browser failed to render it ({reason}).", f"To try again, run {patch}."
    return f"It was not rendered ({reason}).", ""


def _details(line: LogLine) -> dict[str, Any]:
    found = line.annotations
    return {
        "state": "rendered" if line.status > 0 else next(iter(found), "").partition(":")[2].partition(":")[0],
        "why": notes.value_of(found, notes.WHY) or None,
        "template": notes.value_of(found, notes.TEMPLATE) or None,
        "found": notes.gain_in(found)._asdict(),
        "annotations": list(found),
    }
