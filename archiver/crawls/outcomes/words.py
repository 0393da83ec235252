"""The crawler's codes in a curator's words."""

from http.client import responses

from archiver.frontier import render_notes as renders
from archiver.terminal import counted

CAUSES = {
    "scope": "Outside the scope",
    "excluded": "On the exclusion list",
    "depth": "Too many clicks from the seed",
    "quota": "Over the quota",
    "trap": "Part of an endless series",
    "robots": "Forbidden by robots.txt",
    "dropped": "Left out by a filter",
    "guess": "Only a guess",
    "no-such-host": "The site's name does not exist",
    "dns": "The site's name could not be looked up",
    "blocked-address": "On a private network",
    "connect": "No connection to the site",
    "lost": "The connection broke",
    "timeout": "No answer in time",
    "proxy": "The proxy could not or would not fetch it",
    "busy": "The site was too busy",
    "login-failed": "The login failed",
    "cookies-expired": "The cookies have expired",
    "bad-url": "Not a valid address",
    "robots-unreachable": "The site's robots.txt could not be read",
}
WHY_RENDERED = {
    renders.SEED: "it is a seed",
    renders.ALWAYS: "render is set to always",
    renders.SAMPLE: "it is a sample of its template",
    renders.PAYS: "scripts add to pages like it",
    renders.AFTER_ALL: "a later sample found something",
    renders.SHELL: "it is empty without scripts",
    renders.FORWARD: "a script sends its visitors on",
    renders.ROUTE: "it is a route within a page",
    renders.GUESS: "its guessed address may be a route",
}
_STATUSES = {200: "Fine", 304: "Unchanged", 401: "Login needed", 403: "Access refused", 404: "Not found"}


def answer(status: int) -> str:
    return f"{_STATUSES.get(status) or responses.get(status, 'Unusual answer').capitalize()} ({status})"


def gain_in_words(gain: renders.Gain) -> str:
    return ", ".join(counted(n, noun) for n, noun in zip(gain, ("link", "file", "word"), strict=True) if n)
