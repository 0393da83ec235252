"""The kinds of crawl that do more than follow links from a seed list, one folder each.

To add one, write a folder like these, and a spider that calls it as spiders/patch.py does:

- plan.py has `read_arguments`, which opens no file, and `make_plan`, which returns a `CrawlPlan`;
- mode.py has a subclass of `Mode` (runtime/setup/mode.py), whose steps the running crawl calls.
"""
