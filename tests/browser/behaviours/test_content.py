"""Scrolling and pressing: all that shows more, and nothing that acts."""

import pytest

TALL = "<div style=height:2500px></div>"
slow = pytest.mark.slow


def items(count):
    return {f"/item{n}" for n in range(1, count + 1)}


def batches(count, then):
    """A script in which `more()` gets the next link as `html`."""
    return f"""<script>let n = 0, isBusy; async function more() {{
        if (isBusy || n == {count}) return
        isBusy = true; await fetch('/batch/' + ++n); isBusy = false
        const html = `<p><a href=/item${{n}}>item ${{n}}</a></p>`; {then} }}</script>"""


def test_a_page_with_nothing_to_do_has_no_notes(show):
    shown = show("<p>Niets <a href=/meer>Lees meer</a> <button onclick=tell(1)>Zoek</button>")
    assert (shown.notes, shown.told) == ([], [])


@slow
@pytest.mark.parametrize(
    "watch",
    [
        "addEventListener('scroll', look)",
        "onscroll = look",
        "document.addEventListener('scrollend', look)",
        "box.onscroll = look",
        "new IntersectionObserver(look).observe(end)",
        "setInterval(look, 50)",
        "(function again() { look(); requestAnimationFrame(again) })()",
        "open_.onclick = () => addEventListener('scroll', look)",
    ],
)
def test_a_page_is_scrolled_however_its_scripts_watch(show, watch):
    shown = show(
        f"""<button id=open_ aria-expanded=false>Menu</button>
        <div id=box style=height:200px;overflow:auto>{TALL}</div>{TALL}<p id=end>Einde<script>let isTold
        function look() {{ if (!isTold && (scrollY || box.scrollTop)) isTold = true, tell('moved') }}
        {watch}</script>"""
    )
    assert shown.told == ["moved"]


@slow
@pytest.mark.parametrize(
    "markup",
    [
        "<p style=content-visibility:auto><b style=background:url(/far.png)>x</b>",
        "<img loading=Lazy src=/far.png>",
        "<video loading=lazy poster=/far.png></video>",
        """<style>@keyframes show { to { background: url(/far.png) } }</style>
            <p style="animation: show steps(1) both; animation-timeline: view()">x</p>""",
        """<style>@container scroll-state(stuck: top) { b { background: url(/far.png) } }</style>
            <p style=container-type:scroll-state;position:sticky;top:0><b>x</b></p>""",
    ],
    ids=["content-visibility", "capital", "video", "timeline", "stuck"],
)
def test_what_the_browser_itself_holds_back_is_loaded(show, markup):
    assert "/far.png" in show(TALL * 5 + markup + TALL).asked


@slow
def test_links_to_places_in_one_page_may_each_name_another_file(show):
    shown = show("""<p id=list></p><script>onload = async () => { for (const n of [1, 2, 3]) {
        list.innerHTML = `<a href=#photo${n} data-src=/${n}.png>x</a>`
        await fetch("/next" + n) } }</script>""")
    assert {"/1.png", "/2.png", "/3.png"} <= shown.links


@slow
def test_a_page_with_a_huge_floating_menu_is_done_within_the_limit(show):
    menu = "".join(f"<p id={n}><a href=#{n}>Details {n}</a>" for n in range(5_000))
    shown = show(f"<nav style=position:sticky>{menu}</nav>Einde")
    assert shown.notes == [] and shown.text.endswith("Einde")


def test_a_more_button_is_pressed_until_it_gives_no_more(show):
    shown = show(
        "<div id=list></div><button onclick=more()>Meer laden</button>" + batches(3, "add(html, list)")
    )
    assert items(3) <= shown.links and shown.notes == ["pressed-more:4"]


def test_nothing_that_acts_is_pressed(show):
    labels = ["Meer bestellen", "Order more", "Get more credits", "Toon meer voor € 2", "Delete all", "Stem"]
    labels += ["Mark all as read", "Alles gelezen", "Read all", "Uitloggen", "Volgende", "Meer doneren", "+"]
    tags = [f"<button>{label}</button>" for label in labels] + [
        "<form><button>Meer laden</button><input type=submit value='Load more'></form>",
        "<form id=f></form><button form=f>Meer laden</button>",
        "<button aria-expanded=false>Verwijderen</button><button role=tab>Log out</button>",
        "<button aria-expanded=false class=upvote>▲</button>",
        "<button hx-delete=/x>Show more</button><a href=/x data-method=post>Load more</a>",
        "<button>Show more like this</button><button disabled>Load more</button>",
        "<form class=slider><button type=button>Next</button></form>",
    ]
    shown = show("".join(tags) + "<script>onclick = (event) => tell(event.target.outerHTML)</script>")
    assert shown.told == []


@slow
@pytest.mark.parametrize(
    "markup",
    [
        "<div id=list></div><a href=/page/2 onclick='more(); return false'>Load more</a>",
        """<div id=list></div><div style=cursor:pointer id=b>Toon 10 oudere berichten</div><script>
            b.onclick = () => more()</script>""",
        "<div id=list></div><button class=load-more onclick=more()>↓</button>",
        "<div id=list></div><button onclick='setTimeout(more, 600)'>Mehr anzeigen</button>",
        """<div id=list></div><nav class=pagination>
            <button onclick="list.innerHTML = ''; more()">Volgende</button></nav>""",
        """<div id=list></div><p id=p></p><script>
            p.attachShadow({mode: 'open'}).innerHTML =
                '<button onclick=more()>Voir plus</button>'</script>""",
        "<div id=list></div><button onclick='more(); this.outerHTML = this.outerHTML'>Show more</button>",
        """<p id=clock></p><div id=list></div><button onclick=more()>More</button><script>setInterval(() =>
            clock.innerText = Date.now(), 400)</script>""",
    ],
    ids=["link", "div", "icon", "slow", "pages", "shadow", "rebuilt", "clock"],
)  # fmt: skip
def test_more_buttons_of_other_makes(show, markup):
    shown = show(markup + batches(4, "add(html, list)"))
    assert items(4) <= shown.links and "press-limit" not in shown.notes


def endless(count):
    script = (
        "<script>onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 99 && more()</script>"
    )
    return TALL + batches(count, "add(html + '<div style=height:300px></div>')") + script


@slow
def test_a_list_is_scrolled_to_its_end_also_in_a_frame(show):
    shown = show(
        f"{TALL}<iframe loading=lazy height=500 src=http://b.example/list></iframe>", {"/list": endless(5)}
    )
    assert "/batch/5" in shown.asked and shown.notes == []


@slow
def test_a_list_that_keeps_only_its_visible_rows(show):
    shown = show("""<div id=view style=height:400px;overflow:auto>
        <div id=rows style=height:6000px;position:relative>
        </div></div><script>(view.onscroll = () => rows.innerHTML = [1, 2, 3, 4, 5].map((n) => {
            n += view.scrollTop / 100 | 0;
            return n > 60 ? '' : `<a href=/item${n} style=position:absolute;top:${n - 1}00px>x</a>`
        }).join(''))()</script>""")
    assert items(60) <= shown.links


@slow
def test_an_endless_list_is_cut_short_with_a_note_and_the_rest_is_done(show):
    shown = show("<details ontoggle=tell('open')><summary>Colofon</summary></details>" + endless(10**6))
    assert items(50) <= shown.links and "scroll-limit" in shown.notes and shown.told == ["open"]


@slow
def test_an_endless_button_is_cut_short_with_a_note(show):
    shown = show(
        "<div id=list></div><button onclick=more()>Meer</button>" + batches(10**6, "add(html, list)")
    )
    assert shown.notes == ["pressed-more:250", "press-limit"] and items(250) <= shown.links


@slow
def test_a_list_that_grows_by_a_button_at_first_and_then_by_scrolling(show):
    script = """<script>setInterval(() =>
        n > 1 && scrollY + innerHeight > document.body.scrollHeight - 99 && more(), 200)</script>"""
    then = "add(html + '<div style=height:900px></div>', list); n > 1 && self.b?.remove()"
    shown = show("<div id=list></div><button id=b onclick=more()>Meer</button>" + batches(5, then) + script)
    assert items(5) <= shown.links


@slow
def test_tabs_and_folds_are_opened_and_the_first_tab_is_shown_again(show):
    tabs = "".join(
        f"<button role=tab aria-controls=panel aria-selected={n == 1}>{n}</button>".lower() for n in (1, 2, 3)
    )
    shown = show(f"""<div role=tablist id=tabs>{tabs}</div><div id=panel>blad 1</div>
        <details ontoggle="add('<a href=/item4>x</a>', this)">
            <summary>Hoe verwijder ik iets</summary></details>
        <button aria-expanded=false
            onclick="this.ariaExpanded = true; add('<a href=/item5>x</a>')">Bronnen</button>
        <script>tabs.onmousedown = async ({{target}}) => {{
            for (const tab of tabs.children) tab.ariaSelected = tab == target
            await fetch('/tab');
            panel.innerHTML = `<a href=/item${{target.innerText}}>blad ${{target.innerText}}</a>`
        }}</script>""")
    assert items(5) <= shown.links and "blad 1" in shown.text and "blad 3" not in shown.text


@slow
def test_a_button_that_turns_out_to_be_a_route_is_a_link_and_the_page_stays(show):
    shown = show("""<div id=view></div><script>
        const go = (n) => { history.pushState(0, '', '/item' + n); draw() }
        const draw = onpopstate = () => view.innerHTML = location.pathname != '/' ? '<p>Elders</p>'
            : [1, 2].map((n) => `<p>Thuis</p><button onclick=go(${n})>Lees meer</button>`).join('')
        draw()</script>""")
    assert items(2) <= shown.links and "Thuis" in shown.text


def test_work_in_slices_is_waited_for(show):
    shown = show("""<body><script>const {port1, port2} = new MessageChannel; let slices = 120
        port1.onmessage = () => {
            for (const end = performance.now() + 5; performance.now() < end; );
            --slices ? port2.postMessage(0) : add('<a href=/item1>x</a>')
        }
        port2.postMessage(0)</script>""")
    assert items(1) <= shown.links
