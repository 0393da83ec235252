import pytest

from archiver.frontier.reasons import ACTION, LOGOUT
from archiver.logins.challenges import best_challenge
from archiver.logins.links import harm_in, harm_of
from archiver.logins.page import Page
from archiver.web.http.head import Head

HARMS = {
    LOGOUT: [
        *(
            "/uitloggen",
            "/user/logout",
            "/users/sign_out",
            "/Account/LogOff",
            "/logout.php?next=/",
            "/?logout",
        ),
        *("/wp-login.php?action=logout", "/index.php?title=Special:UserLogout", "/?task=user.logout"),
        *("/wiki/Speciaal:Afmelden", "/d%C3%A9connexion", "/cerrar-sesion", "/konto/abmelden"),
        *("/x Log out (kb)", "/x Hier uitloggen", "/x Se déconnecter", "/x Выйти"),
    ],
    ACTION: [
        *(
            "/doku.php?id=a&do=edit",
            "/doku.php?do=revert&sectok=1",
            "/node/3/edit",
            "/?task=article.edit&id=1",
        ),
        *("/post/3/delete", "/?action=trash&post=3", "/unsubscribe?id=3", "/x?_wpnonce=1", "/x?sesskey=1"),
        *(
            "/?action=rollback&token=1",
            "/deleteItem.php?id=1",
            "/x?id=1 Verwijderen",
            "/wp-admin/post-new.php",
        ),
    ],
    "": [
        *(
            "/blog/how-to-delete-a-file",
            "/help/waarom-moet-ik-steeds-uitloggen Waarom moet ik steeds uitloggen?",
        ),
        *(
            "/blog-out",
            "/catalog/outdoor",
            "/author/admin/",
            "/img/logout.png",
            "/file?token=1",
            "/login?next=/logout",
        ),
        *("/blog/out", "/design-off", "/wissenschaft", "/removed-items-report"),
    ],
}


@pytest.mark.parametrize(("link", "harm"), [(link, harm) for harm in HARMS for link in HARMS[harm]])
def test_links_that_log_out_or_act_are_told_from_articles(link, harm):
    target, _, text = link.partition(" ")
    assert harm_of(f"https://a.nl{target}", text) == harm


def form_in(markup, charset="utf-8"):
    head = Head(200, {"content-type": [f"text/html; charset={charset}"]})
    return Page("https://a.nl/in/", head, markup.encode(charset)).form


def test_the_login_form_is_found_among_others_and_sent_as_a_browser_would():
    form = form_in(
        """<base href="/site/"><form action=zoek><input name=q></form>
        <form method=post><input name=n><input type=password name=a><input type=password name=b></form>
        <form method=post action=register><input name=n><input type=password name=a></form>
        <form method=POST action=go id=f><input type=hidden name=t value="é 1">
        <input name=email style="display:none">
        <input name=wie><input type=PASSWORD name=ww><input type=checkbox name=no><input disabled name=off>
        <button name=do value=help>Help</button><button name=do value=in>Inloggen</button></form>
        <input type=hidden form=f name=far value=1>""",
        "windows-1252",
    )
    assert form.action == "https://a.nl/site/go"
    assert form.filled("kb", "é&ł") == b"t=%E9+1&email=&wie=kb&ww=%E9%26%26%23322%3B&far=1&do=in"


def test_a_form_between_the_rows_of_a_table_keeps_its_fields():
    form = form_in(
        "<table><form method=post><tr><td><input name=u><input type=password name=p></tr></form></table>"
    )
    assert (form.action, form.filled("kb", "x")) == ("https://a.nl/in/", b"u=kb&p=x")


def test_a_newsletters_form_is_not_taken_for_the_first_page_of_a_login():
    assert not form_in(
        "<form method=post action=/nieuwsbrief><input name=mail><button>Aanmelden</button></form>"
    )


def test_digest_gives_the_answer_in_rfc_2069():
    offered = 'Basic realm="x", Digest realm="testrealm@host.com", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093"'
    challenge = best_challenge(Head(401, {"www-authenticate": ["Negotiate", offered]}))
    answer = challenge.answer("Mufasa", "CircleOfLife", "GET", "/dir/index.html", b"")
    assert 'response="1949323746fe6a43ef61f9606e7febea"' in answer  # as its erratum has it


@pytest.mark.parametrize(
    ("body", "harm"),
    [
        (b"id=3&action=trash-post", ACTION),
        (b"_method=DELETE", ACTION),
        (b'{"method": "messages.remove"}', ACTION),
        (b'{"op":"markRead"}', ACTION),
        (b'{"query":"\\n mutation Seen { seen }"}', ACTION),
        (b'name="do"\r\n\r\nlogout\r\n', LOGOUT),
        (b"action=load_more&q=delete", ""),
        (b'{"query":"query { mutation }","deleted":false,"action":"getSaved"}', ""),
    ],
)
def test_a_posted_command_is_told_from_a_question(body, harm):
    assert harm_in(body) == harm
