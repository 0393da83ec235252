"""Scheduler middleware of the focused spider: has each page judged, and its links scored."""

from typing import cast

from itemadapter import ItemAdapter
from scrapy.http import Response

from archiver.middlewares.scheduling import SchedulingMiddleware
from archiver.modes.focused.focuser import TopicFocuser


class FocusMiddleware(SchedulingMiddleware):
    def process_capture(self, capture: ItemAdapter, response: Response) -> None:
        if found := capture["found"]:
            evaluator = cast(TopicFocuser, self.harvest.setup.focuser).evaluator
            capture["messages"], capture["left_out"] = evaluator.see(
                capture["entry"], capture["exchange"], found, capture["leads"], capture["finished"]
            )
