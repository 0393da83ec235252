"""The crawl's totals for Prometheus."""

from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from archiver.crawls.outcomes.counts import counts_of, under
from archiver.errors import ArchiverError

_COUNTERS = {"urls": "URLs captured", "pages": "Pages captured", "bytes": "Bytes of the responses captured"}
_GAUGES = {"pending": "URLs still to fetch", "hosts": "Hosts known", "domains": "Domains known"}


class _Totals(Collector):
    def __init__(self, crawl: str, totals: Callable[[], Mapping[str, float]]) -> None:
        self._crawl, self._totals = crawl, totals

    def collect(self) -> Iterator[Metric]:
        totals = self._totals()
        for family, names in ((CounterMetricFamily, _COUNTERS), (GaugeMetricFamily, _GAUGES)):
            for name, meaning in names.items():
                metric = family(f"archiver_{name}", meaning, labels=["crawl"])
                metric.add_metric([self._crawl], totals.get(name, 0))
                yield metric
        responses = CounterMetricFamily(
            "archiver_responses", "Captures by status", labels=["crawl", "status"]
        )
        for status, count in under(totals, "status/").items():
            responses.add_metric([self._crawl, status], count)
        yield responses
        for name in ("skipped", "failed"):
            held = GaugeMetricFamily(f"archiver_{name}", f"URLs {name}, by cause", labels=["crawl", "cause"])
            for cause, count in counts_of(totals)[name].items():
                held.add_metric([self._crawl, cause], count)
            yield held


def serve_metrics(address: tuple[str, int], crawl: str, totals: Callable[[], Mapping[str, float]]) -> None:
    registry = CollectorRegistry()
    registry.register(_Totals(crawl, totals))
    try:
        start_http_server(address[1], address[0], registry)
    except OSError as error:
        raise ArchiverError(
            f"setting ARCHIVER_METRICS: cannot listen on port {address[1]}: {error.strerror}"
        ) from None
