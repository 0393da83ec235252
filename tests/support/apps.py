"""Pages that scripts build, for a Site. Their scripts join URLs from parts, so that no scanner finds them."""

import json

from support.sites import prose
from support.web import response

SHOW = "const show = html => document.body.insertAdjacentHTML('beforeend', html);"
GET = "const get = (url, options) => fetch(url, options).then(answer => answer.json());"


def app(script, markup=""):
    return f"<!doctype html><title>app</title><body>{markup}<script>{SHOW}{GET}{script}</script>"


def script(source):
    return response(source, mime="text/javascript")


def data(value, *headers, status=200):
    return response(json.dumps(value), status, "application/json", headers)


def chain(host, pages, cdn=None):
    """An application whose every page gets its text, and its link to the next, from the server."""
    source = (
        f"{SHOW}{GET} const n = +location.pathname.slice(2);"
        "get('/ap' + 'i/' + n)"
        f".then(words => show(words + (n < {pages - 1} ? `<a href=/p${{n + 1}}>on</a>` : '')))"
    )
    return {
        f"{host}/p*": f'<!doctype html><div id=root></div><script src="//{cdn or host}/app.js"></script>',
        f"{cdn or host}/app.js": script(source),
        f"{host}/api/*": lambda visit: data(prose(visit.key)),
    }


def renders(*runs):
    """The log's lines of the pages that were rendered."""
    return [line for run in runs for line in run.log if line.status == 2]


def text_of(run, url):
    """What the page showed, when it was last rendered."""
    texts = (each for each in run.records if (each.type, each.url) == ("resource", f"urn:text:{url}"))
    return max(texts, key=lambda record: record.header("WARC-Date")).block.decode().strip()
