"""Every address of the app, tried by each role. A new address fails here until it is in the table."""

import json
import os
import re
import subprocess
import sys

import pytest

from support.app import App

VISITORS = [None, "reader", "curator", "administrator"]
# The least role for each address, by its name.
TABLE = {
    None: "language accounts:login accounts:logout accounts:welcome",
    "reader": "home accounts:account access:search replay:view replay:banner replay:frame replay:versions",
    "curator": """
        sites:list sites:add sites:preview sites:download sites:change sites:move sites:remove sites:site
        sites:edit sites:collections sites:new_collection sites:rename sites:rules sites:lift
        harvests:list harvests:harvest harvests:queue harvests:exclude harvests:changes harvests:steer
        harvests:undo harvests:limit harvests:delay harvests:report
        launch:new launch:sites launch:national launch:focused launch:resume launch:patch launch:cancel
        launch:discard launch:schedule
        review:inbox review:approve_passing review:result review:fix review:progress review:screenshot
        review:why
        access:takedowns access:take_down access:takedown access:show_again access:downloads
        access:new_download access:download access:download_again access:remove_download
    """,
    "administrator": """
        accounts:settings accounts:users accounts:invite accounts:user accounts:new_link accounts:switch
        accounts:trail notifications:settings notifications:test notifications:remove sites:forget
    """,
}
LEAST = {name: VISITORS.index(role) for role, names in TABLE.items() for name in names.split()}
WALK = """
import json, django
django.setup()
from django.urls import get_resolver

def walk(resolver, route, space):
    for entry in resolver.url_patterns:
        if hasattr(entry, "url_patterns"):
            yield from walk(entry, route + str(entry.pattern), [*space, entry.namespace])
        else:
            yield ":".join(filter(None, [*space, entry.name or "nameless"])), route + str(entry.pattern)

print(json.dumps(list(walk(get_resolver(), "/", []))))
"""


@pytest.fixture(scope="module")
def addresses():
    """Each name with its path. Logging out comes last."""
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "archiver.ui.settings"}
    found = json.loads(subprocess.check_output([sys.executable, "-c", WALK], env=env))
    paths = [(name, re.sub("<.*?>", "999", route)) for name, route in found]
    return sorted(paths, key=lambda address: address[0] == "accounts:logout")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("addresses") / "archive") as app:
        yield app


def ask(visitor, method, path, **options):
    response = visitor.session.request(method, visitor.origin + path, allow_redirects=False, **options)
    if response.headers.get("Location", "").startswith("/login/?next="):
        return "log in first"
    return (
        "refused" if response.status_code == 403 else "answered" if response.status_code < 500 else "broken"
    )


def token_of(visitor):
    return {
        "X-CSRFToken": visitor.get("/login/").tree.xpath("string(//*[@name='csrfmiddlewaretoken']/@value)")
    }


def test_the_table_has_every_address(addresses):
    assert {name for name, _ in addresses} == LEAST.keys()


@pytest.mark.slow
@pytest.mark.parametrize("role", VISITORS)
def test_each_role_gets_just_its_addresses(app, addresses, role):
    visitor, expected, got = app.visitor(role), {}, {}
    token = token_of(visitor)
    for name, path in addresses:
        for method in ("GET", "POST"):
            is_allowed = VISITORS.index(role) >= LEAST[name]
            expected[method, path] = "answered" if is_allowed else "refused" if role else "log in first"
            got[method, path] = ask(visitor, method, path, headers=token)
    assert got == expected


@pytest.mark.slow
def test_every_post_needs_its_own_token_and_origin(app, addresses):
    visitor = app.visitor("administrator")
    forged = {
        "no token": {},
        "another's token": token_of(app.visitor()),
        "an archived page": token_of(visitor) | {"Origin": f"http://localhost:{app.port}"},
    }
    assert [
        (path, kind)
        for _, path in addresses
        for kind, headers in forged.items()
        if ask(visitor, "POST", path, headers=headers) != "refused"
    ] == []
