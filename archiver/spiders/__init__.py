"""Each spider names its arguments, and gives the plan of its crawl.

Scrapy imports them all at every start, so a spider imports its mode only inside its methods.
"""
