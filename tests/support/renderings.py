"""A script's requests and a browser's renderings, stored by hand."""

from contextlib import closing, contextmanager

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.renderings.held import Held
from archiver.collection.renderings.records import Asked
from archiver.collection.writing.writer import Provenance
from archiver.web.rendering import PageRequest
from support.captures import exchange, store, writer_for

JSON = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n"
SEED = "http://a.example/"


def post(url, body, content_type="application/json", method="POST"):
    return PageRequest(url, "resource", method, {"Content-Type": content_type}, body)


class Run:
    """Does to a collection what a worker does."""

    def __init__(self, collection, catalog, crawl):
        self.writer, self._catalog, self._ends = writer_for(collection, crawl), catalog, {}
        self.held = Held(collection, catalog, self.writer)

    def page(self, url, body, seed=SEED, **more):
        capture = exchange(url, body, **more)
        return self.write(capture, Provenance(None, "", seed, "page"))

    def write(self, capture, provenance, revisit=None):
        return self._note(store(self.writer, capture, provenance=provenance, revisit=revisit))

    def answer(self, request, body, via=SEED, seed=SEED, head=JSON, path="E", **more):
        fields = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        sent = f"{request.method} / HTTP/1.1\r\nHost: a.example\r\n{fields}\r\n".encode() + request.body
        capture = exchange(request.url, body, head, request=sent, **more)
        return self.write(capture, Provenance(via, path, seed, "embed"))

    def render(self, rendering, requests=(), seed=SEED):
        asked = [Asked.of(request, self.held.response(request, 1 << 20)) for request in requests]
        stored = self.held.prepare(rendering, asked)
        return self._note(self.writer.write_rendering(stored, Provenance(None, "", seed, "page")))

    def commit(self):
        self._catalog.add(self.writer.take_visits(self._ends), self._ends)

    def close(self):
        self.commit()
        self.writer.close(self._ends)

    def _note(self, position):
        self._ends[position.warc] = position.end
        return position


@contextmanager
def running(collection, crawl="test"):
    with closing(Catalog(collection)) as catalog, closing(Run(collection, catalog, crawl)) as run:
        yield run
