"""What the HTTP status of a capture says about its page."""


def shows_page(status: int) -> bool:
    """A 304 does too, as it stands for the last version."""
    return 200 <= status < 300 or status == 304


def is_redirect(status: int) -> bool:
    return 300 <= status < 400 and status != 304


def is_error(status: int) -> bool:
    return status >= 400


def is_failure(status: int) -> bool:
    """An error that tells nothing about the page: the server could not answer, and later it may."""
    return status >= 500 or status in (408, 429)
