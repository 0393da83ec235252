"""The first start, invitations, roles, passwords, settings and the audit trail."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.app import PASSWORD, App

pytestmark = pytest.mark.slow

NEW = "four unrelated short words"


def passwords(password=NEW):
    return {"new_password1": password, "new_password2": password}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("users") / "archive") as app:
        app.first_link = re.search(r"http\S+/welcome/\S+", app.output)[0]
        app.admin = app.visitor()
        assert "no administrator yet" in app.admin.get("/").text
        form = app.admin.get(app.first_link)
        given = {"username": "ada", "name": "Stadsarchief", "initial-name": ""}  # lxml sends no empty field
        form = form.submit("Save", contact="nobody", **given, **passwords())
        assert "Give a web address" in form.text
        form.submit("Save", contact="https://archief.example/", **passwords())
        yield app


def log_in(visitor, name, password=PASSWORD):
    return visitor.get("/login/").submit("Log in", username=name, password=password)


def is_in(visitor):
    return visitor.get("/account/", allow_redirects=False).status == 200


def user_page(app, name):
    [(pk,)] = app.sql("SELECT id FROM accounts_user WHERE username = ?", name)
    return app.admin.get(f"/settings/users/{pk}/")


def link_on(page):
    return page.tree.xpath("string(//code)")


def invite(app, name, role=2):
    return app.admin.get("/settings/users/").follow("Invite").submit("Make", username=name, role=role)


def test_the_first_link_makes_the_administrator_once(app):
    page = app.admin.get("/settings/users/")
    assert "Stadsarchief" in page.text
    assert "ada Administrator Can log in" in page.text
    assert "no longer works" in app.visitor().get(app.first_link).text


def test_the_last_administrator_cannot_be_lost(app):
    invite(app, "not yet", role=3)
    assert "only administrator" in user_page(app, "ada").submit("Switch off").text
    assert "only administrator" in user_page(app, "ada").submit("Save", role=1).text
    assert app.admin.get("/settings/").status == 200


def test_a_link_for_a_forgotten_password_can_be_ended(app):
    name = app.add_user("curator", "forgetful")
    first, second = (link_on(user_page(app, name).submit("Make a password link")) for _ in range(2))
    assert [app.visitor().get(link).status for link in (first, second)] == [404, 200]
    user_page(app, name).submit("Switch off").submit("Switch on")
    assert app.visitor().get(second).status == 404


def test_an_invited_user_chooses_a_good_password(app):
    link, visitor = link_on(invite(app, "bernadette.jansen")), app.visitor()
    for password, complaint in {
        "short one": "too short",
        "password1234": "too common",
        "bernadette.jansen1": "too similar",
        "830175902648113": "entirely numeric",
    }.items():
        assert complaint in visitor.get(link).submit("Save", **passwords(password)).text
    visitor.get(link).submit("Save", role=3, username="boss", **passwords())
    assert "bernadette.jansen · Curator" in visitor.get("/account/").text
    assert app.visitor().get(link).status == 404
    assert not link_on(user_page(app, "bernadette.jansen"))
    assert "Another user has this name" in invite(app, "Bernadette.Jansen").text


def test_an_invitation_ends_with_a_new_one_and_with_switching_off(app):
    first = link_on(invite(app, "cor"))
    second = link_on(user_page(app, "cor").submit("Make a password link"))
    assert [app.visitor().get(link).status for link in (first, second)] == [404, 200]
    user_page(app, "cor").submit("Switch off").submit("Switch on")
    assert app.visitor().get(second).status == 404


def test_two_administrators_who_edit_at_once_lose_nothing(app):
    app.add_user("reader", "dirk")
    one, other = user_page(app, "dirk"), user_page(app, "dirk")
    one.submit("Save", role=2)
    other.submit("Save", email="dirk@archief.example")
    assert app.sql("SELECT role, email FROM accounts_user WHERE username = 'dirk'") == [
        (2, "dirk@archief.example")
    ]
    assert "Role: Reader → Curator" in user_page(app, "dirk").text


def test_settings_are_checked_and_times_follow_the_zone(app):
    page = app.admin.get("/settings/").submit("Save", reading_room="192.0.2.0/24\nupstairs")
    assert "“upstairs” is not an address" in page.text
    assert "Your own address is 127.0.0.1" in page.text
    page.submit("Save", reading_room="192.0.2.0/24", time_zone="Asia/Tokyo")
    app.sql(
        "INSERT INTO accounts_auditentry (time, action, subject, subject_key, details) "
        "VALUES ('2020-03-01 20:30:00', 'Did a thing', '<b>Old</b>', '', '{}')"
    )

    def found(**filters):
        return app.admin.get("/settings/audit/", params=filters).tree.xpath("normalize-space(//tbody)")

    assert re.search("<b>Old</b> the app 2.Mar.2020, 05:30", found(since="2020-03-02", until="2020-03-02"))
    assert not found(until="2020-03-01")
    assert "Europe/Amsterdam → Asia/Tokyo" in found(q="tokyo", user=1, action="Changed the settings")
    assert "Old" not in found(user=1)
    assert app.admin.get("/settings/audit/?since=0001-01-01&until=x&user=99999999999999999999").status == 200


def test_switching_off_ends_the_sessions_for_good(app):
    used, unused = app.visitor("curator", "eva"), app.visitor("curator", "eva")
    page = user_page(app, "eva").submit("Switch off")
    assert not is_in(used)
    assert "is wrong" in log_in(used, "eva").text
    page.submit("Switch on")
    assert not is_in(unused)
    log_in(used, "EVA")
    assert is_in(used)


def test_a_new_password_ends_the_other_sessions(app):
    here, there = app.visitor("reader", "femke"), app.visitor("reader", "femke")
    page = here.get("/account/").submit("Change", old_password="a guess", **passwords())
    assert "incorrectly" in page.text
    assert is_in(there)
    page.submit("Change", old_password=PASSWORD, **passwords())
    assert (is_in(here), is_in(there)) == (True, False)


def test_the_terminal_gives_a_way_back_in(app):
    def ask(name):
        command = [sys.executable, "-m", "archiver", "serve", app.folder, "--password-link", name]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert "The administrators are: ada" in ask("nobody").stderr
    visitor = app.visitor()
    visitor.get(ask(app.add_user("curator", "gijs")).stdout.strip()).submit("Save", **passwords())
    assert is_in(visitor)
    assert "Made a password link in the terminal" in user_page(app, "gijs").text


def test_guessing_is_slowed_but_keeps_no_user_out(app):
    known = app.visitor("curator", "hanna")
    known.get("/account/").submit("Log out")
    with ThreadPoolExecutor(8) as pool:
        guesses = pool.map(lambda n: log_in(app.visitor(), "hanna", f"guess {n}").status, range(8))
    assert sorted(guesses) == [200] * 5 + [429] * 3
    app.sql("UPDATE accounts_failedlogin SET time = datetime(time, '+5 minutes')")  # however slow the test is
    app.stop()
    app.start()
    assert "Too many logins have failed" in log_in(app.visitor(), "Hanna").text
    other = app.visitor("reader", "ivo")
    assert is_in(other)
    assert log_in(other, "hanna").status == 429
    log_in(known, "hanna")
    assert is_in(known)
    app.sql("UPDATE accounts_failedlogin SET time = datetime('now', '-15 minutes')")
    assert is_in(app.visitor("curator", "hanna"))


def test_one_client_cannot_guess_at_many_accounts(app):
    earlier = (
        "INSERT INTO accounts_failedlogin (time, account, client, browser) VALUES (?, ?, '127.0.0.1', '')"
    )
    app.sql("DELETE FROM accounts_failedlogin")
    for n in range(19):
        app.sql(earlier, "2999-01-01 00:00:00", f"account {n}")
    assert log_in(app.visitor(), "the twentieth").status == 200
    assert log_in(app.visitor(), "one more").status == 429
    app.sql("DELETE FROM accounts_failedlogin")
