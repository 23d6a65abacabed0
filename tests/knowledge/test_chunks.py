import re

from hypothesis import given
from hypothesis import strategies as st

from coatcheck.errors import InputError
from tests.knowledge.support import FILLER, chunked, prepared, text_of

COMMENT = "The token is cached because asking for a new one on every call would soon run into the limit of the server."
WITH_CODE = f"# Use\n\n{FILLER}\n\n```python\n# {COMMENT}\nx = 1  # short\n```\n"


def test_code_is_combined_kept_apart_or_removed():
    code = f"```python\n# {COMMENT}\nx = 1  # short\n```"
    assert [chunk.text for chunk in chunked(WITH_CODE)] == [f"{FILLER}\n\n{code}"]
    assert [chunk.text for chunk in chunked(WITH_CODE, code="remove")] == [f"{FILLER}\n\n[code: python]"]
    assert [(chunk.text, chunk.metadata) for chunk in chunked(WITH_CODE, code="keep")] == [
        (FILLER, {}),
        (code, {"kind": "code", "code_language": "python"}),
        (COMMENT, {"kind": "comment", "code_language": "python"}),
    ]


def test_code_takes_its_explanation_along_to_the_next_chunk():
    code = "```\n" + "line\n" * 20 + "```"
    chunks = chunked(f"{FILLER}\n\n{FILLER}\n\nThis is how the client is started by hand.\n\n{code}", chunk_size=260)
    assert chunks[1].text == f"This is how the client is started by hand.\n\n{code}"


def test_every_piece_of_a_long_table_has_whole_rows_with_their_header():
    chunks = chunked("| 이름 | 값 |\n|-|-|\n" + "".join(f"| k{n} | v{n} |\n" for n in range(99)), chunk_size=150)
    assert len(chunks) > 5
    assert [line for chunk in chunks for line in chunk.text.split("\n")] == [f"이름: k{n}, 값: v{n}" for n in range(99)]


def test_a_row_that_cannot_fit_repeats_its_key_and_header():
    chunks = chunked(f"| Key | Meaning |\n|-|-|\n| ttl | {f'{FILLER} ' * 3} |", chunk_size=150)
    assert [chunk.text for chunk in chunks] == [f"Key: ttl, Meaning: {FILLER}"] * 3
    assert len({chunk.id for chunk in chunks}) == 3


def test_crumbs_are_merged_and_no_heading_is_lost():
    chunks = chunked(f"# A\n\nIntro.\n\n## B\n\n{FILLER}\n\n## Empty\n\n## C\n\nTiny.\n\n## D\n\n{FILLER}")
    assert [(chunk.headings, chunk.text) for chunk in chunks] == [
        (["A", "B"], f"Intro.\n\nB\n\n{FILLER}\n\nEmpty\n\nC\n\nTiny."),
        (["A", "D"], FILLER),
    ]


def test_an_edit_changes_only_the_ids_of_its_own_section():
    before, after = (chunked(f"# A\n\n{FILLER} {word}\n\n# B\n\n{FILLER}") for word in ("old", "new"))
    assert [a.id == b.id for a, b in zip(before, after, strict=True)] == [False, True]


WORDS = st.lists(st.sampled_from(["alpha", "Beta", "토큰을", "x1", "갱신"]), min_size=1, max_size=14).map(" ".join)
SENTENCES = st.lists(WORDS.map("Go {} now.".format), min_size=1, max_size=5)
CODE = st.lists(st.sampled_from(["a = 1", "    b()", "\t# c", "d  e"]), min_size=1, max_size=40).map("\n".join)
PARTS = st.tuples(st.just("heading"), WORDS) | st.tuples(st.just("prose"), SENTENCES) | st.tuples(st.just("code"), CODE)


@given(st.lists(PARTS, max_size=12), st.integers(100, 400))
def test_nothing_is_lost_nothing_that_fits_is_cut_and_the_size_holds(parts, size):
    forms = {
        "heading": lambda text: f"{'#' * (len(text) % 3 + 1)} {text}",
        "prose": " ".join,
        "code": "```\n{}\n```".format,
    }
    chunks = chunked("\n\n".join(forms[kind](part) for kind, part in parts), chunk_size=size)
    assert all(0 < len(chunk.text) <= size for chunk in chunks)
    lines = [line for chunk in chunks for line in chunk.text.split("\n")]
    for kind, part in parts:
        if kind == "heading":
            assert part in lines or any(part in chunk.headings for chunk in chunks)
        for whole in part if kind == "prose" else [forms[kind](part)] if kind == "code" else []:
            assert len(whole) >= size or any(whole in chunk.text for chunk in chunks)
    assert text_of(chunks).count("now.") == sum(len(part) for kind, part in parts if kind == "prose")
    code = [line for kind, part in parts if kind == "code" for line in part.split("\n")]
    assert [line for line in lines if line in code] == code


SCRAPS = [
    "\n",
    "\n\n",
    "```",
    "    ",
    "<A>",
    "</A>",
    "<table>",
    "<td>",
    "|",
    "-",
    "# ",
    ":::",
    "{{<",
    ">}}",
    "!!! a",
    "가",
    "> ",
]


@given(
    st.lists(st.sampled_from([*SCRAPS, "---", "a: ", "1. ", "`", "<pre>", "[^1]", "[^1]: ", "<!--", "é"])).map("".join)
)
def test_any_markdown_is_read_or_refused_with_a_cause(text):
    try:
        assert all(0 < len(chunk.text) <= 100 for chunk in chunked(text, chunk_size=100))
    except InputError as error:
        assert "front matter" in str(error)


STEPS = " ".join(f"Step {word} of the setup takes a moment and needs no restart." for word in "abcdefgh")


def test_an_exact_duplicate_is_dropped_and_the_twin_keeps_both_sources():
    result = prepared({"v1/a.md": f"# Setup\n\n{STEPS}", "v2/a.md": f"# Setup\n\n{STEPS}"})
    (chunk,) = result.chunks
    assert chunk.metadata["sources"] == ["v1/a.md", "v2/a.md"]
    assert result.drops == [("v2/a.md", "exact duplicate", STEPS, "v1/a.md", chunk.id)]
    assert len(prepared({}, deduplicate=False).chunks) == 2


def test_of_a_near_duplicate_the_sentence_that_differs_stays():
    result = prepared(
        {"v1.md": f"# Setup\n\n{STEPS} The limit is 10.", "v2.md": f"# Setup\n\n{STEPS} The limit is 20."}
    )
    first, second = result.chunks
    assert (first.text, second.text) == (f"{STEPS} The limit is 10.", "The limit is 20.")
    assert (second.source, second.headings, second.metadata) == ("v2.md", ["Setup"], {"differs_from": first.id})
    assert result.drops == [("v2.md", "near duplicate", STEPS, "v1.md", first.id)]


def test_a_short_text_under_another_heading_is_no_duplicate():
    assert len(prepared({"a.md": "# isEven\n\nReturns true.", "b.md": "# isOdd\n\nReturns true."}).chunks) == 2


def test_repeated_menus_go_a_notice_stays_once_and_repeated_steps_stay():
    page = '<p><a href="/">Home</a><h1>T{0}</h1><p>Only {0}.<ol><li>Sign in.</ol><p>End {0}.<p>Made by Acme'
    result = prepared({f"{n}.html": page.format(n) for n in range(4)})
    assert re.findall("Home|Made by Acme|Sign in", text_of(result.chunks)) == [
        "Sign in",
        "Made by Acme",
        *["Sign in"] * 3,
    ]
    assert {drop[1:4] for drop in result.drops} == {
        ("repeated menu", "Home", ""),
        ("repeated notice", "Made by Acme", "0.html"),
    }
