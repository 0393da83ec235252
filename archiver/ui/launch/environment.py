"""What the operator has chosen for every crawl of the app. No form can change it."""

import json
import os

from archiver.errors import ArchiverError
from archiver.schedule.jobs import parse_node, parse_options


def crawl_settings() -> dict[str, str]:
    try:
        return parse_options(json.loads(os.environ.get("ARCHIVER_SETTINGS") or "{}"))
    except ValueError as error:
        raise ArchiverError(f"ARCHIVER_SETTINGS must be a JSON object of settings: {error}") from None


def given_scrapyd() -> str:
    try:
        return parse_node(url) if (url := os.environ.get("SCRAPYD_URL")) else ""
    except ValueError as error:
        raise ArchiverError(f"SCRAPYD_URL: {error}") from None
