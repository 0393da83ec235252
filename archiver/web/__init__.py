"""What the web's standards and customs say. No I/O on the network.

urls/       parsing URLs, and what an address says: its domain, its SURT key, its file type
http/       HTTP messages
markup/     a document's encoding, tree and text
extract/    finding links; `link` has what is found
pages/      what a page is: a placeholder, a wall, a visitor's choice
robots      robots.txt and robots directives
cookies     the cookie jar
"""
