"""Why a URL is in a collection, or is not."""

from archiver.curation.why.answer import Answer
from archiver.curation.why.inquiry import explain

__all__ = ["Answer", "explain"]
