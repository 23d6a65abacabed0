"""A question gets the tokens that its words became in the documents."""

from coatcheck.formats import clean, spaced
from coatcheck.gate import Gate, Masked
from coatcheck.knowledge.masking import DocumentScope


def embeddable(gate: Gate, question: str) -> Masked:
    """The question cleaned, masked and spaced as a chunk's `embed_text` is.

    Embed this to search your own vector database.
    """
    return Masked(spaced(DocumentScope(gate).text(clean(question))))
