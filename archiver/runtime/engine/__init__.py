"""Where a crawl meets Scrapy's engine: its downloader, its requests and its commands."""
