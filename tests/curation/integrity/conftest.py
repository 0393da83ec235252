from support.collection import collection  # noqa: F401
