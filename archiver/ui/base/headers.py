"""What a browser may do with the app's pages."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'"

Handler = Callable[[HttpRequest], HttpResponse]


def security_headers(answer: Handler) -> Handler:
    def add(request: HttpRequest) -> HttpResponse:
        response = answer(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")  # or Back would show what is taken down
        return response

    return add
