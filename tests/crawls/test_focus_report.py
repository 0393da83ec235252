from contextlib import closing

from archiver.crawls.report.focus import CAVEAT, MOST_MARKS, focus_sections
from archiver.focus.judgements import Judgement, JudgementWriter


def blocks_of(folder, judgements):
    with closing(JudgementWriter(folder)) as writer:
        for judgement in judgements:
            writer.write(judgement)
    [section] = focus_sections(folder)
    return section.blocks, {block.name: block for block in section.blocks if hasattr(block, "name")}


def page(number, is_relevant, time=None):
    host, word = ("flood.nl", "dijk") if is_relevant else ("news.nl", "voetbal")
    relevance = 0.5 + number / 100 if is_relevant else 0.1
    url = f"http://{host}/{number}"
    return Judgement(time or 100 + number, url, f"Page {number}", relevance, is_relevant, [word, "menu"])


def test_rates_and_best_lists_of_a_crawl_that_runs_out_of_topic(tmp_path):
    blocks, named = blocks_of(tmp_path, [page(n, n < 25) for n in range(40)])
    assert blocks[0].text == CAVEAT
    assert [figure.value for figure in blocks[1].figures] == [40, 25, 0.625, 0.375]
    harvest, loss = named["rates"].series
    assert (harvest.points, loss.points) == ([(19, 1), (39, 0.625)], [(19, 0), (39, 0.375)])
    assert named["harvest"].series[1].points == [(20, 1), (40, 0.25)]
    assert named["best_pages"].rows[0] == ("http://flood.nl/24", "Page 24", 0.74)
    assert named["best_hosts"].rows == [("flood.nl", 25, 25, 1)]
    assert named["best_terms"].rows == [("dijk", 1, 0)]


def test_the_time_between_runs_does_not_count(tmp_path):
    _, named = blocks_of(tmp_path, [page(0, False, 10), page(1, False, 12), page(2, False, 90_000)])
    assert named["rates"].series[0].points == [(2, 0)]


def test_a_long_crawl_gives_a_plot_of_bounded_size(tmp_path):
    _, named = blocks_of(tmp_path, (page(n, n % 2 == 0) for n in range(9_000)))
    points = named["harvest"].series[0].points
    assert len(points) <= MOST_MARKS
    assert points[-1] == (9_000, 0.5)


def test_other_crawls_have_no_such_section(tmp_path):
    assert focus_sections(tmp_path) == []
