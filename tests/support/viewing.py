"""An app with harvests to look at."""

from urllib.parse import urlencode, urlsplit

from support.app import until
from support.readers import own_wayback


def settled(app, *crawls):
    """Waits until these harvests are checked."""
    own_wayback()
    query = (
        "SELECT 1 FROM harvests_harvest WHERE crawl = ? AND revision != '' AND revision = checked_revision"
    )
    until(lambda: all(app.sql(query, crawl) for crawl in crawls))


def harvest_id(app, crawl):
    return app.sql("SELECT id FROM harvests_harvest WHERE crawl = ?", crawl)[0][0]


def approve(app, *results):
    """These pairs of a crawl and a seed, and no others."""
    app.sql("UPDATE harvests_seedresult SET decision = ''")
    for crawl, seed in results:
        change = "UPDATE harvests_seedresult SET decision = 'approved' WHERE harvest_id = ? AND seed = ?"
        assert app.sql(f"{change} RETURNING 1", harvest_id(app, crawl), seed)


def view(url, page="", **more):
    return f"/view/{page}?{urlencode({'collection': 1, 'url': url} | more)}"


def enter(visitor):
    """Gets the replay origin's cookie as a frame does. Gives that origin once pywb answers."""

    def framed():
        page = visitor.get(view("http://any.example/", "frame/"))
        return page.status == 200 and page

    return f"http://{urlsplit(until(framed).url).netloc}"
