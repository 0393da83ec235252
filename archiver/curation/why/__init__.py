"""Why a URL is in a collection, or is not."""

from archiver.curation.why.answer import Answer, describe
from archiver.curation.why.lookup import explain

__all__ = ["Answer", "describe", "explain"]
