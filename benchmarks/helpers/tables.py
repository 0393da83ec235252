"""Prints a table as the manual has it."""


def print_table(heads, rows):
    print("|", " | ".join(heads), "|")
    print("|---" * len(heads) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()
