"""Loads prepared chunks into a LangChain vector store, and asks it a question.

coatcheck prepare examples/knowledge/articles -o chunks.jsonl
python examples/knowledge/into_langchain.py chunks.jsonl "How long does a refund take?"

The embeddings come from OPENAI_BASE_URL, with OPENAI_API_KEY.
"""

import json
import sys
from pathlib import Path

from langchain_core.documents import Document
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import OpenAIEmbeddings

from coatcheck import Gate
from coatcheck.knowledge.questions import embeddable

file, question = sys.argv[1:]
with Path(file).open(encoding="utf-8") as lines:
    documents = [
        Document(
            id=chunk["id"],
            page_content=chunk["embed_text"],
            metadata=chunk["metadata"] | {name: chunk[name] for name in ("source", "headings", "text")},
        )
        for chunk in map(json.loads, lines)
    ]

store = InMemoryVectorStore(OpenAIEmbeddings(model="text-embedding-3-small", check_embedding_ctx_length=False))
store.add_documents(documents)

# The question leaves this machine too, so it gets the tokens and the spacing that the chunks got.
for found in store.similarity_search(embeddable(Gate(), question), k=1):
    print(found.metadata["source"], " > ".join(found.metadata["headings"]), found.metadata["text"], sep="\n")
