"""A crawl as it is stored.

`folder`, `log` and `store` read what one crawl keeps. `recorded` joins a harvest with its patches.
From those follow `outcomes` for each seed, `gaps` for each URL, the `summary` and the `report`.
"""
