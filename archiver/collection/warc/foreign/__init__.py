"""Reads the ARC, WARC and WACZ files of other tools."""
