"""Each splitter as a function from a folder to the texts of each file's chunks, at the same size."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from chonkie import RecursiveChunker
from langchain_text_splitters import MarkdownHeaderTextSplitter, RecursiveCharacterTextSplitter

from coatcheck.knowledge.model import Chunk
from coatcheck.knowledge.prepare import prepare_unmasked
from coatcheck.settings.knowledge import KnowledgeSettings

SIZE = KnowledgeSettings().chunk_size
Texts = dict[str, list[str]]


def markdown_in(folder: Path) -> dict[str, str]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".mdx"))
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def langchain(folder: Path) -> Texts:
    by_heading = MarkdownHeaderTextSplitter([("#" * level, f"h{level}") for level in (1, 2, 3)], strip_headers=False)
    by_size = RecursiveCharacterTextSplitter(chunk_size=SIZE, chunk_overlap=0)
    return {
        source: [each.page_content for each in by_size.split_documents(by_heading.split_text(text))]
        for source, text in markdown_in(folder).items()
    }


def chonkie(folder: Path) -> Texts:
    chunker = RecursiveChunker(chunk_size=SIZE)
    return {source: [each.text for each in chunker.chunk(text)] for source, text in markdown_in(folder).items()}


def coatcheck(folder: Path) -> Texts:
    return by_source(prepare_unmasked(folder).chunks)


def by_source(chunks: Iterable[Chunk]) -> Texts:
    """Headings go before the text. A chunk counts for each file that it stands for."""
    texts: Texts = defaultdict(list)
    for chunk in chunks:
        for source in chunk.metadata.get("sources", [chunk.source]):
            texts[source].append("\n".join([*chunk.headings, "", chunk.text]))
    return texts


SPLITTERS: dict[str, Callable[[Path], Texts]] = {"LangChain": langchain, "Chonkie": chonkie, "Coatcheck": coatcheck}
