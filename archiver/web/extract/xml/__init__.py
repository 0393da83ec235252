"""Links in XML: sitemaps, feeds, SVG and the listings of storage services."""
