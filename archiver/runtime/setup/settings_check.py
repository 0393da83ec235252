"""Mistakes in the settings that Scrapy reads itself, which it would ignore or answer with a traceback."""

import difflib
import logging
import math
from collections.abc import Callable
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from archiver import settings as project_settings
from archiver.errors import ArchiverError, did_you_mean
from archiver.inputs.units import parse_count, parse_size
from archiver.runtime.setup.unsupported import refuse_unsupported
from archiver.runtime.setup.values import parse_seconds

_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
_WITH_UNITS: dict[str, Callable[[str], float]] = {
    **dict.fromkeys(("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "MAX_IDLE_TIME_BEFORE_CLOSE"), parse_seconds),
    "DOWNLOAD_MAXSIZE": parse_size,
    "DEPTH_LIMIT": parse_count,
}


def convert_units(settings: BaseSettings) -> None:
    """Scrapy's spiders and components read these too, and expect plain numbers."""
    for name, parse in _WITH_UNITS.items():
        if isinstance(text := settings[name], str) and text:
            try:
                settings.set(name, parse(text), settings.getpriority(name) or 0)
            except ValueError as error:
                raise ArchiverError(f"setting {name}: {error}") from None


def check_settings(settings: BaseSettings) -> None:
    known = {
        name for module in (default_settings, project_settings) for name in dir(module) if name.isupper()
    }
    for name in map(str, settings):
        is_typed = settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        if name not in known:  # a user's own settings pass
            is_close = is_typed and difflib.get_close_matches(name.upper(), known, 1, cutoff=0.9)
            if is_close or name.upper().startswith("ARCHIVER_"):
                raise ArchiverError(f"there is no setting {name}{did_you_mean(name.upper(), known)}")
        elif settings.getpriority(name) and name not in _WITH_UNITS:
            _check_type(settings, name)
    refuse_unsupported(settings)
    for name in _COMPONENTS:
        for path in (path for path, order in settings.getdict(name).items() if order is not None):
            try:
                load_object(path)
            except (ImportError, NameError, ValueError) as error:
                raise ArchiverError(f"setting {name}: cannot load {path}: {error}") from None
    level = settings.get("LOG_LEVEL")
    if not isinstance(level, int) and level not in logging.getLevelNamesMapping():
        raise ArchiverError(f"setting LOG_LEVEL: {level!r} is not DEBUG, INFO, WARNING, ERROR or CRITICAL")
    if log_file := settings.get("LOG_FILE"):
        try:
            Path(log_file).open("a").close()
        except OSError as error:
            raise ArchiverError(f"setting LOG_FILE: cannot write to {log_file}: {error.strerror}") from None


def _check_type(settings: BaseSettings, name: str) -> None:
    default = vars(default_settings).get(name)
    if name.endswith("_ENABLED"):
        default = bool(default)
    read, expected = {
        bool: (settings.getbool, "True or False"),
        int: (settings.getint, "a whole number of 0 or more"),
        float: (settings.getfloat, "a number of 0 or more"),
    }.get(type(default), (None, ""))
    try:
        is_valid = not read or name.endswith(("_PRIORITY", "_ADJUST")) or 0 <= read(name) < math.inf
    except (TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise ArchiverError(f"setting {name}: {settings.get(name)!r} is not {expected}")
