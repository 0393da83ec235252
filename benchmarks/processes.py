"""Pages a second of nl_broad without pauses, with one process and with two."""

from benchmarks.helpers.generated_web import crawl

if __name__ == "__main__":
    rates = []
    for processes in (1, 2):
        result = crawl(sites=200, pages=50, ARCHIVER_PROCESSES=processes)
        rates.append(result.pages / result.seconds)
        print(f"ARCHIVER_PROCESSES={processes}: {rates[-1]:.0f} pages/s")
    print(f"ratio: {rates[1] / rates[0]:.2f}")
