"""Loads prepared chunks into Qdrant, and asks it a question.

coatcheck prepare examples/knowledge/articles -o chunks.parquet
python examples/knowledge/into_qdrant.py chunks.parquet "How long does a refund take?"

The embeddings come from OPENAI_BASE_URL, with OPENAI_API_KEY. Qdrant runs in local mode, in the folder `qdrant`.
"""

import json
import sys
from contextlib import closing

from openai import OpenAI
from pyarrow import parquet
from qdrant_client import QdrantClient, models

from coatcheck import Gate
from coatcheck.knowledge.questions import embeddable

file, question = sys.argv[1:]
openai = OpenAI()


def embed(texts: list[str]) -> list[list[float]]:
    return [row.embedding for row in openai.embeddings.create(model="text-embedding-3-small", input=texts).data]


# The question leaves this machine too, so it gets the tokens and the spacing that the chunks got.
(asked,) = embed([embeddable(Gate(), question)])

with closing(QdrantClient(path="qdrant")) as qdrant:
    if not qdrant.collection_exists("articles"):
        qdrant.create_collection("articles", models.VectorParams(size=len(asked), distance=models.Distance.COSINE))
    ids = []
    for batch in parquet.ParquetFile(file).iter_batches(64):
        chunks = [chunk | {"metadata": json.loads(chunk["metadata"])} for chunk in batch.to_pylist()]
        vectors = embed([chunk.pop("embed_text") for chunk in chunks])
        batch_ids = [chunk.pop("id") for chunk in chunks]
        qdrant.upsert("articles", models.Batch(ids=batch_ids, vectors=vectors, payloads=chunks))
        ids += batch_ids
    # Ids are stable, so whatever is not in this file was edited or deleted.
    qdrant.delete("articles", models.Filter(must_not=[models.HasIdCondition(has_id=ids)]))

    for found in qdrant.query_points("articles", asked, limit=1).points:
        print(found.payload["source"], " > ".join(found.payload["headings"]), found.payload["text"], sep="\n")
