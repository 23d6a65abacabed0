"""`coatcheck prepare`, `index` and `search`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from coatcheck.errors import InputError

commands = typer.Typer()

Documents = Annotated[
    Path,
    Argument(
        metavar="PATH", help="A folder of documents, or one file.", show_default=False
    ),
]
Code = Annotated[
    Literal["keep", "remove", "combine"] | None,
    Option(
        help="Code blocks: chunks of their own, a placeholder, "
        "or with their explanation (the default)."
    ),
]
ChunkSize = Annotated[
    int | None,
    Option(min=100, max=100_000, help="Characters of text at most; 1200 by default."),
]
Exclude = Annotated[
    list[str] | None,
    Option(help="Names or paths to pass over, such as '*.png'. May be repeated."),
]
Encoding = Annotated[
    str | None,
    Option(help="For the files that are not UTF-8 or UTF-16, such as cp949 or cp1252."),
]
Jobs = Annotated[
    int | None, Option(min=1, help="Processes; by default one for each core.")
]


@commands.command()
def prepare(
    path: Documents,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .jsonl or .parquet file; standard output if left out.",
        ),
    ] = None,
    code: Code = None,
    chunk_size: ChunkSize = None,
    report: Annotated[
        Path | None, Option(help="Write an HTML page of before and after.")
    ] = None,
    drops: Annotated[
        Path | None,
        Option(help="Write each drop, its reason and its twin as JSON Lines."),
    ] = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    no_mask: Annotated[
        bool,
        Option("--no-mask", help="Leave personal values in: for public documents."),
    ] = False,
    jobs: Jobs = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="HOST:PORT of a Ray cluster to run on."),
    ] = None,
) -> None:
    """Turn documents into clean, private chunks for a vector database."""
    from coatcheck.cli import knowledge_runs as runs

    settings = runs.settings_with(
        code=code, chunk_size=chunk_size, exclude=exclude, encoding=encoding
    )
    outputs = runs.Outputs(output, report, drops)
    runs.prepare(path, settings, outputs, jobs, mask=not no_mask, ray=ray)


@commands.command()
def index(
    path: Documents,
    code: Code = None,
    chunk_size: ChunkSize = None,
    exclude: Exclude = None,
    encoding: Encoding = None,
    forget: Annotated[
        bool, Option("--forget", help="Take what came from PATH out of the index.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Make documents searchable. Run it again to take in edits and deletions."""
    from coatcheck.cli import knowledge_runs as runs

    settings = runs.settings_with(
        code=code, chunk_size=chunk_size, exclude=exclude, encoding=encoding
    )
    if forget:
        runs.forget(path, settings)
    else:
        runs.index(path, settings, jobs)


@commands.command()
def search(
    query: Annotated[
        str | None,
        Argument(
            metavar="[QUERY]", help="With --jsonl, a file; standard input if left out."
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option(min=1, max=1000, help="Hits; 10 by default, 50 with --jsonl."),
    ] = None,
    filters: Annotated[
        list[str] | None,
        Option("--filter", help="KEY=VALUE, on metadata or source. May be repeated."),
    ] = None,
    jsonl: Annotated[
        bool, Option("--jsonl", help='Read {"question"} lines, write {"hits"} lines.')
    ] = False,
) -> None:
    """Search the index."""
    if not (jsonl or (query and query.strip())):
        raise InputError(
            "Give a QUERY, or --jsonl to read questions from standard input."
        )
    wanted = _parsed_filters(filters or [])
    from coatcheck.cli import knowledge_search

    if jsonl:
        path = Path(query) if query else None
        knowledge_search.answer_lines(path, limit or 50, wanted)
    else:
        knowledge_search.show_hits(query or "", limit or 10, wanted)


def _parsed_filters(filters: list[str]) -> dict[str, str]:
    parsed: dict[str, str] = {}
    for each in filters:
        key, equals, value = each.partition("=")
        if not equals or key in parsed:
            raise InputError(
                "Write each filter as --filter KEY=VALUE, and name a key only once."
            )
        parsed[key] = value
    return parsed
