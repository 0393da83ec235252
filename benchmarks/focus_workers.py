"""The default strategy's harvest rate in real crawls with one worker and with two.

python -m benchmarks.focus_workers ARTICLES [--hosts mixed|by-subject] [--draws N] [--categories NAME ...]

The Wikispeedia articles are spread over hosts: at random, or with a host for each category. Every setup has
the same number of fetches under way, and is stopped after as many pages as there are left to find.
"""

import argparse
import html
import json
import lzma
import random
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from statistics import mean

from benchmarks.focus_harvest import HELD_OUT
from benchmarks.helpers.encyclopedia import SEEDS
from support.crawl import Job
from support.redis import RedisServer
from support.web import Script, Site, response

HOSTS = 200
FETCHES = 4  # at once, in all workers together
ANSWER_SECONDS = 0.4
SETUPS = {
    "One process": (1, 1),
    "Two processes": (1, 2),
    "Two workers on Redis": (2, 1),
}  # machines, processes


class Web:
    def __init__(self, path, is_by_subject):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            self._articles = {one["name"]: one for one in map(json.loads, lines)}
        self._keys = {}
        for name, article in self._articles.items():
            group = min(article["categories"], default="") if is_by_subject else name
            self._keys[name] = f"site{zlib.crc32(group.encode()) % HOSTS}.nl/{name}"
        self.names = {key: name for name, key in self._keys.items()}

    def about(self, category):
        return {
            self._keys[name]
            for name, article in self._articles.items()
            if any(f"{label}.".startswith(f"{category}.") for label in article["categories"])
        }

    def answer(self, visit):
        """A link stands where the text first names its target, or else at the end."""
        if visit.key not in self.names:
            return response("", 404)
        article = self._articles[self.names[visit.key]]
        text = html.escape(article["text"])
        lowered, places = text.lower(), []
        for name in article["links"]:
            title = html.escape(self._articles[name]["title"])
            places.append((lowered.find(f" {title.lower()}") + 1 or len(text), title, self._keys[name]))
        parts, done = [f"<title>{html.escape(article['title'])}</title><p>"], 0
        for at, title, key in sorted(places):
            parts += [text[done:at], f' <a href="http://{key}">{title}</a> ']
            done = max(done, at + len(title))
        return Script(ANSWER_SECONDS, response("".join([*parts, text[done:]])))


def measure(web, category, draw, machines, processes):
    relevant = web.about(category)
    seeds = random.Random(f"{category} {draw}").sample(sorted(relevant), SEEDS)
    budget = len(relevant) - SEEDS
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(Site({"*": web.answer}))
        job = Job(folder, site, [f"http://{key}" for key in seeds], spider="focused", crawl="topic")
        job.options |= {
            "ARCHIVER_PROCESSES": processes,
            "CONCURRENT_REQUESTS": FETCHES // machines // processes,
        }
        if machines > 1:
            job.options["REDIS_URL"] = stack.enter_context(RedisServer(folder)).url
        stack.callback(job.close)

        def fetched():
            return [key for key in dict.fromkeys(site.asked) if key in web.names and key not in seeds]

        runs = [job.start(collection=folder / str(number)) for number in range(machines)]
        runs[0].wait_until(lambda: len(site.visits) >= budget and len(fetched()) >= budget, limit=600)
        assert all(run.code is None for run in runs), runs[-1].output
        return len(relevant.intersection(fetched()[:budget])) / budget


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="the file that benchmarks.prepare.wikispeedia wrote")
    parser.add_argument("--hosts", choices=["mixed", "by-subject"], default="mixed")
    parser.add_argument("--draws", type=int, default=1, help="sets of seeds for each topic")
    parser.add_argument("--categories", nargs="+", default=[*HELD_OUT.values()][:4])
    args = parser.parse_args()
    web = Web(args.data, args.hosts == "by-subject")
    print(f"| Setup | Mean | {' | '.join(args.categories)} |\n{'|---' * (len(args.categories) + 2)}|")
    for name, setup in SETUPS.items():
        rates = [mean(measure(web, one, n, *setup) for n in range(args.draws)) for one in args.categories]
        print(f"| {name} | {' | '.join(f'{one:.2f}' for one in (mean(rates), *rates))} |", flush=True)


if __name__ == "__main__":
    main()
