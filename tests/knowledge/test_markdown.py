import unicodedata

import pytest

from coatcheck.errors import InputError
from tests.knowledge.support import FILLER, chunked, prepared, text_of

CODE = "def f(x):\n    # not a heading\n\tif x:  \n\n        return 'a\u00a0 b'  # {{< x >}} <Tabs>\n:::"


def test_code_keeps_its_indentation_tabs_and_spaces_and_a_comment_is_no_heading():
    (chunk,) = chunked(f"# Title\n\nLike so:\n\n```python\n{CODE}\n```\n")
    assert (chunk.headings, chunk.text) == (["Title"], f"Like so:\n\n```python\n{CODE}\n```")


@pytest.mark.parametrize(
    "around",
    [
        "<Tabs>\n<TabItem>\n{}\n</TabItem>\n</Tabs>",
        "<details>\n<summary>More</summary>\n{}\n</details>",
        ":::note\n{}\n:::",
        "{{{{% alert %}}}}\n{}\n{{{{% /alert %}}}}",
    ],
)
def test_code_survives_inside_site_syntax(around):
    assert f"```python\n{CODE}\n```" in text_of(chunked(around.format(f"```python\n{CODE}\n```")))


def test_indented_code_is_code_in_markdown_and_prose_in_mdx():
    assert text_of(chunked("Use:\n\n    {{< x >}}  y\n")) == "Use:\n\n```\n{{< x >}}  y\n```"
    assert text_of(chunked("<Card>\n\n    Some **words**\n\n</Card>", "a.mdx")) == "Some words"


@pytest.mark.parametrize(
    ("written", "left"),
    [
        (":::tip[Good to know]\nWords.\n:::", "Good to know:\n\nWords."),
        ("::: warning\nWords.\n:::", "Warning:\n\nWords."),
        ("/// note | 참고\n\n내용.\n\n///", "참고:\n\n내용."),
        (
            '!!! danger "Careful"\n\n    Words.\n\n    ```sh\n    a  b\n    ```',
            "Careful:\n\nWords.\n\n```sh\na  b\n```",
        ),
        ("> [!NOTE]\n> Words.", "Note: Words."),
        ('{{% alert title="Mind" %}}\nWords.\n{{% /alert %}}', "Mind Words."),
        ("{{< highlight go >}}\nif a {\n  b\n}\n{{< /highlight >}}", "```go\nif a {\n  b\n}\n```"),
        ('{% hint style="info" %}\nWords.\n{% endhint %}', "Words."),
        ("import Tabs from '@theme/Tabs';\nexport const a = {\n  b: 1,\n};\n\nWords.", "Words."),
        ('<Tabs groupId={{a: 1}}>\n<Tab label="Java">\n\nWords.\n\n</Tab>\n</Tabs>', "Java:\n\nWords."),
        ("A <CodeStep step={1}>step</CodeStep> here.<Toc /> {/* why */}", "A step here."),
        ("A <span style={{color: 'red'}}>red</span> word.", "A red word."),
        ("{* ../src/a.py hl[1] *}\n\nWords.", "Words."),
        ("Returns List<String> for <your-bucket>.", "Returns List<String> for <your-bucket>."),
        ("Write `<Tabs />` or `a  **b**` or `c`.", "Write `<Tabs />` or `a  **b**` or c."),
        (
            "**필수(required)**입니다. [링크](https://example.com) ![그림 설명](a.png)",
            "필수(required)입니다. 링크 그림 설명",
        ),
        ("a\u00a0 b\tc\x07\u200bd<br>e <!-- f -->", "a b cd\ne"),
        ("-\u00a0\x1b[32mGreen\x1b[0m", "- Green"),
        ("3. One\n4. Two\n   - Inner", "3. One\n4. Two\n  - Inner"),
    ],
)
def test_syntax_goes_and_the_words_stay(written, left):
    assert text_of(chunked(written, "page.mdx")) == left


@pytest.mark.parametrize("mark", ["{#id}", "{ #id }", "{/*id*/}", '<a name="id"></a>', "{: .wide}"])
def test_heading_ids_go(mark):
    assert chunked(f"## Setup {mark}\n\n{FILLER}")[0].headings == ["Setup"]


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: 인증\nversion: 1.10\ntags: [a, b]\nteam:\n  name: core\n---",
        '+++\ntitle = "인증"\nversion = "1.10"\ntags = ["a", "b"]\n[team]\nname = "core"\n+++',
    ],
)
def test_front_matter_is_metadata_and_its_title_starts_the_path(front):
    (chunk,) = chunked(f"{front}\n\n## 토큰 갱신\n\nDocker컨테이너에서 API를 부릅니다.")
    assert chunk.metadata == {"title": "인증", "version": "1.10", "tags": ["a", "b"], "team.name": "core"}
    assert chunk.text == "Docker컨테이너에서 API를 부릅니다."
    assert chunk.embed_text == "인증 > 토큰 갱신\n\nDocker 컨테이너에서 API 를 부릅니다."


def test_prose_between_two_rules_is_not_front_matter():
    assert text_of(chunked("---\n\nJust words.\n\n---\n\nMore.")) == "Just words.\n\nMore."


def test_bad_front_matter_names_its_line_and_an_alias_bomb_is_refused():
    with pytest.raises(InputError, match="line 3"):
        chunked("---\na: b\ntitle: x: y\n---\nWords.")
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    with pytest.raises(InputError, match="too large"):
        chunked(f"---\n{bomb}---\nWords.")


def test_a_slash_in_a_heading_does_not_change_the_path():
    assert chunked(f"# Help\n\n## 24/7 Support > all\n\n{FILLER}")[0].headings == ["Help", "24/7 Support > all"]


def test_an_html_table_may_hold_markdown_between_blank_lines():
    table = (
        "<table>\n<tr><th>Plan</th><th>Price</th></tr>\n<tr><td>\n\n**Pro**\n\n</td><td>9</td></tr>\n</table>\n\nEnd."
    )
    assert text_of(chunked(table)) == "Plan: Pro, Price: 9\n\nEnd."


PAGE = "---\ntitle: 안내\n---\n\n## 설치\n\n첫 줄입니다.\n둘째 줄입니다.\n\n```sh\nls\n  cd\n```\n"


@pytest.mark.parametrize(
    "saved",
    [
        PAGE.replace("\n", "\r\n").encode("utf-8-sig"),
        PAGE.replace("\n", "\r").encode(),
        PAGE.encode("utf-16"),
        PAGE.encode("cp949"),
        unicodedata.normalize("NFD", PAGE).encode(),
        PAGE.replace("둘째", "둘\0째").encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_chunks(saved):
    assert prepared({"page.md": saved}, encoding="cp949").chunks == chunked(PAGE)
