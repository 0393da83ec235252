"""Ways to look at the review pages."""

from support.app import until


def result_id(app, seed):
    """Of the seed's latest result."""
    query = (
        "SELECT r.id FROM harvests_seedresult r JOIN harvests_harvest h ON h.id = harvest_id "
        "WHERE seed = ? ORDER BY started DESC"
    )
    return until(lambda: app.sql(query, seed))[0][0]


def page_of(app, visitor, seed):
    return visitor.get(f"/review/{result_id(app, seed)}/")


def field(app, seed, name):
    return app.sql(f"SELECT {name} FROM harvests_seedresult WHERE id = ?", result_id(app, seed))[0][0]


def titles(inbox):
    return [title.text_content() for title in inbox.tree.xpath("//ol[@class='results']//h2")]


def settle(app):
    """Waits until every fix has run, and every harvest is checked."""
    query = (
        "SELECT 1 FROM review_mend WHERE problem = '' UNION SELECT 1 FROM harvests_harvest "
        "WHERE state IN ('waiting', 'running') OR revision != checked_revision"
    )
    until(lambda: not app.sql(query), 280)
