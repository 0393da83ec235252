"""Pages that only a click handler leads to."""

import pytest

# Routers differ: some show what the address says, and others what they were told.
ROUTERS = {"by address": "draw()", "as told": "draw(path)"}


def application(home, router="draw(path)"):
    return f"""<style>.card {{ cursor: pointer }}</style><div id=view></div><script>
        history.replaceState({{}}, '')
        const go = (path) => {{ history.pushState({{}}, '', path); {router} }}
        const each = (from, to, make) => [...Array(to + 1).keys()].slice(from).map(make).join('')
        async function draw(path = location.pathname) {{
            view.innerHTML = ''
            await fetch('/data' + path)
            view.innerHTML = path == '/' ? `{home}` : '<p>Elders</p>'
        }}
        (onpopstate = () => draw())()</script>"""


@pytest.mark.slow
@pytest.mark.parametrize("router", ROUTERS.values(), ids=ROUTERS)
def test_cards_rows_and_buttons_are_links(show, router):
    home = """<button onclick=go('/item0')>Over ons</button>
        ${each(1, 15, (n) => `<div class=card onclick=go('/item${n}')><h3>Fiets</h3><p>€ ${n}</p></div>`)}
        <table>${each(16, 20, (n) => `<tr onclick=go('/item${n}')><td>Rij ${n}`)}</table>
    ${each(21, 25, (n) => `<button onclick="fetch('/first').then(() => go('/item${n}'))">Bekijk</button>`)}"""
    shown = show(application(home, router))
    assert shown.links == {f"/item{n}" for n in range(26)} and shown.notes == ["pressed-link:26"]
    assert "Over ons" in shown.text and "Elders" not in shown.text


@pytest.mark.slow
@pytest.mark.parametrize(
    "card",
    [
        """<a href="javascript:location = '/to' + 'ur'">Tour</a>""",
        """<p style=cursor:pointer onmousedown="location = '/to' + 'ur'">Tour""",
        "<p style=cursor:pointer>Tour<script>onpointerup = () => location = '/to' + 'ur'</script>",
    ],
)
def test_a_press_is_tried_however_a_script_hears_of_it(show, card):
    assert "/tour" in show(card).links


@pytest.mark.slow
def test_a_table_of_contents_is_not_pressed(show):
    contents = "".join(f"<li><a href=#part{n} onclick=tell({n})>Deel {n}</a>" for n in range(5))
    parts = "".join(f"<h2 id=part{n}>Deel</h2>" for n in range(4)) + "<a name=part4></a>"
    panel = """<p><a href=#panel onclick="location = '/item1'">Fiets</a><div id=panel hidden></div>"""
    shown = show(f"<ul>{contents}</ul>{parts}{panel}")
    assert "/item1" in shown.links and shown.notes == ["pressed-link:1"] and not shown.told


def test_a_press_in_doubt_sends_nothing(show):
    home = """<button onclick="fetch('/sent', {method: 'POST'}); new Image().src = '/sent.gif'">Hup</button>
        <button onclick=tell(1)>Verwijder</button><button onclick=tell(2)>Accept all</button>
        <form><button type=button onclick=tell(3)>Bekijk</button></form>
        <div class=card onclick=go('/item1')>Fiets</div>"""
    shown = show(application(home))
    assert "/item1" in shown.links and not shown.told
    assert not [path for path in shown.asked if path.startswith("/sent")]


def test_rows_that_lead_nowhere_are_given_up(show):
    shown = show(application("<table>${each(1, 50, (n) => `<tr onclick=tell(${n})><td>Rij ${n}`)}</table>"))
    assert (shown.told, shown.notes) == (["1", "2", "3"], [])


def test_a_page_that_the_server_filled_gets_the_data_for_a_reader_who_comes_from_another(show):
    shown = show("""<a href=/logout onclick=tell(1)>Weg</a><a href=/other id=link>Ander</a>
        <p id=view>Thuis</p><script>history.replaceState({}, '')
        const draw = (path) => fetch('/data' + path).then(() => view.innerText = path)
        link.onclick = (e) => { e.preventDefault(); history.pushState({}, '', '/other'); draw('/other') }
        onpopstate = () => draw(location.pathname)</script>""")
    assert "/data/" in shown.asked and "Thuis" in shown.text and not shown.told
