"""Knows a sample that can run no code, and so needs no browser."""

import asyncio

from archiver.frontier import keys, render_notes
from archiver.frontier.entry import Entry
from archiver.frontier.renders import page_of
from archiver.policies.rendering.template import only_code_of
from archiver.policies.rendering.trace import GONE
from archiver.runtime.rendering.captures import Captures
from archiver.web.link import SCRIPT
from archiver.web.rendering import NAVIGATION, PageRequest, PageResponse


async def is_needless(render: Entry, captures: Captures) -> bool:
    """Whether all the code that its page names is known to be gone."""
    if render.get(keys.WHY_RENDERED) != render_notes.SAMPLE or render.has(keys.PROGRESS):
        return False
    page = page_of(render)

    async def held(url: str, kind: str) -> PageResponse | None:
        found = await captures.find(PageRequest(url, kind), page, 0)
        return found.response if found.fits else None

    document = await held(page.url, NAVIGATION)
    scripts = await asyncio.to_thread(only_code_of, document.body, page.url) if document else None
    for url in scripts or ():
        if not (script := await held(url, SCRIPT)) or script.status not in GONE:
            return False
    return bool(scripts)
