import json
from functools import partial

import pytest

from archiver.fetch.proxies import Proxies
from archiver.modes.focused.providers import FAILURES_IN_A_ROW, HttpProvider, backlinks_address
from support.web import Site, response

DEAD_PROXY = {"http_proxy": "http://127.0.0.1:1"}  # a provider on this machine is asked directly


def ask(reply, times=1):
    """The answers, what was said, and what the server was asked."""
    said = []
    with Site({}) as site:
        address = site.connect_to.partition(",")[0].partition("=")[2]
        site.routes.update({f"{host}/to*": reply for host in (address, "127.0.0.1")})
        provider = HttpProvider(
            partial(backlinks_address, f"http://{address}/to"),
            "archiver",
            0,
            said.append,
            Proxies("", DEAD_PROXY),
        )
        return (
            [provider("http://a.nl/?b&c") for _ in range(times)],
            said,
            [visit.key for visit in site.visits],
        )


def test_backlinks_are_distinct_web_urls():
    links = ["HTTP://B.nl", {"url": "http://b.nl/"}, "file:///etc/passwd", 3, {"url": "https://c.nl/#top"}]
    answers, said, asked = ask(response(json.dumps({"backlinks": links}), mime="application/json"))
    assert (answers, said) == ([["http://b.nl/", "https://c.nl/"]], [])
    assert asked[0].endswith("/to?url=http%3A%2F%2Fa.nl%2F%3Fb%26c")


@pytest.mark.parametrize(("body", "cause"), [("<p>Hello", "is not JSON"), ("{}", "has no list of results")])
def test_a_failing_provider_is_named_once_and_then_left_alone(body, cause):
    answers, said, asked = ask(response(body), times=FAILURES_IN_A_ROW + 3)
    assert not any(answers)
    assert len(asked) == FAILURES_IN_A_ROW
    assert [cause in said[0], "left alone" in said[1], len(said)] == [True, True, 2]


def test_search_engines_that_refuse_are_a_failure_unless_another_answers():
    refusals = {"unresponsive_engines": [["duckduckgo", "CAPTCHA"]]}
    answers, [said], _ = ask(response(json.dumps({"results": [], **refusals})))
    assert answers == [[]]
    assert "duckduckgo" in said and "CAPTCHA" in said
    answers, said, _ = ask(response(json.dumps({"results": [{"url": "http://b.nl/"}], **refusals})))
    assert (answers, said) == ([["http://b.nl/"]], [])
    assert ask(response(json.dumps({"results": [], "unresponsive_engines": []})))[1] == []


def test_a_provider_is_asked_through_the_crawls_proxy():
    with Site({"*": '["http://b.nl/"]'}) as proxy:
        proxies = Proxies(f"http://kb:a%2Fb@127.0.0.1:{proxy.port}")
        provider = HttpProvider(lambda _: "http://search.test/to", "archiver", 0, print, proxies)
        assert provider("x") == ["http://b.nl/"]
    (visit,) = proxy.visits
    assert (visit.target, visit.header("proxy-authorization")) == ("http://search.test/to", "Basic a2I6YS9i")
