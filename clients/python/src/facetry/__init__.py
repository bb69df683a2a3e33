"""A typed client of the facetry daemon. Its answers are the messages in `facetry.v1`."""

from facetry._client import Client
from facetry._connection import FacetryError
from facetry._facts import FactLike, Pattern, Term, frame_facts

__all__ = ["Client", "FacetryError", "FactLike", "Pattern", "Term", "frame_facts"]
