"""Peak memory of nl_broad on a web of 10,000 pages, and on one of 100,000."""

from benchmarks.helpers.generated_web import crawl

if __name__ == "__main__":
    small, large = crawl(sites=200, pages=50), crawl(sites=1000, pages=100)
    for result in (small, large):
        print(f"{result.pages:>8,} pages: {result.peak_mb:.0f} MB")
    print(f"memory ratio: {large.peak_mb / small.peak_mb:.2f}")
