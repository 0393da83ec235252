"""What a line of crawl.log means for the completeness of a harvest."""

from urllib.parse import unquote

from archiver.collection.statuses import is_error, is_failure
from archiver.frontier import reasons
from archiver.web.pages.placeholders import CHALLENGE, PARKED

WHOLE = "whole"
MISSING = "missing"  # another try may bring it
ABSENT = "absent"  # the site says that it has no such thing, or not for us
KEPT_OUT = "kept_out"  # by a rule, on purpose
ELSEWHERE = "elsewhere"  # missing, but another party's
WRONG_GUESS = "wrong_guess"
REPLACED = "replaced"  # a seed without a scheme, which went on under the other one

NEVER_REACHED = "never-reached"
LOST_CAPTURE = "warc-missing"
NOFOLLOW = f"{reasons.EXCLUDED}:nofollow"


def classify(status: int, notes: list[str], is_unwanted_type: bool = False) -> tuple[str, str]:
    """The state of the URL, and the reason for it."""
    if status <= 0:
        reason = unquote(notes[0])
        if "other-scheme" in notes:
            return REPLACED, reason
        if reason == reasons.BAD_URL:
            return ABSENT, reason
        return MISSING if reasons.cause_of(reason) in reasons.CURABLE else KEPT_OUT, reason
    by_cause = {reasons.cause_of(note): note for note in notes}
    if CHALLENGE in by_cause:
        return MISSING, by_cause[CHALLENGE]
    if is_error(status):
        return MISSING if is_failure(status) else ABSENT, f"status:{status}"
    if cut := by_cause.get("truncated"):
        return (KEPT_OUT, "content:html") if is_unwanted_type else (MISSING, cut)
    return WHOLE, by_cause.get(PARKED, "")
