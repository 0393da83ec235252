"""Calls a function of visit.js in a frame."""

import json
from importlib.resources import files
from typing import Any

from archiver.browser.behaviours.page import Page

PARTS = ("words", "dom", "consent", "scroll", "unfold", "probe", "visit")  # they share one scope
SOURCE = "\n".join(files(__package__).joinpath(f"{part}.js").read_text("utf-8") for part in PARTS)
# Under a symbol, because an element's id can stand in for any name. Built once for each document.
VISITOR = f"(globalThis[Symbol.for('visitor')] ??= (() => {{\n{SOURCE}\nreturn visitor;\n}})())"


async def call(page: Page, frame: str, function: str, *arguments: object) -> Any:
    return await page.evaluate(frame, f"{VISITOR}.{function}(...{json.dumps(arguments)})")
