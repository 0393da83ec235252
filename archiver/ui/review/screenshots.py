"""The screenshot of a result. Takedowns are asked each time, so one counts at once."""

from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.templatetags.static import static

from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.collection.renderings.stored import rendering_at
from archiver.errors import ArchiverError
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.harvests.models import SeedResult
from archiver.ui.review.fixes import findings_of

PNG = b"\x89PNG\r\n\x1a\n"


@requires(Role.CURATOR)
def screenshot(request: Request, pk: int) -> HttpResponse:
    image = _image_of(get_object_or_404(SeedResult, pk=pk))
    if not image.startswith(PNG):
        return redirect(static("no-screenshot.svg"))
    return HttpResponse(
        image, "image/png", headers={"Content-Security-Policy": "sandbox; default-src 'none'"}
    )


def _image_of(result: SeedResult) -> bytes:
    with suppress(ArchiverError, OSError):
        if place := findings_of(result).rendering:
            # A trial has a collection of its own, but the real one has the takedowns.
            collection = Collection.open(result.harvest.root)
            access = Access.of(collection, Collection(result.harvest.collection.root))
            rendering = rendering_at(collection, place)
            if rendering and not (rendering.info.is_hidden(access) or access.hides(result.seed)):
                return rendering.screenshot()
    return b""
