"""Starts crawls, now or by frequency, through the timer and scrapyd."""
