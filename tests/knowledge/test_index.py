import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coatcheck import Gate, detect, http_client
from coatcheck.detect.rules.recognizer import Recognizer
from coatcheck.errors import SetupError, UpstreamError
from coatcheck.formats import cleaning
from coatcheck.gate import Masked
from coatcheck.knowledge.embedders import EndpointEmbedder
from coatcheck.knowledge.index import Index, recipe
from coatcheck.knowledge.prepare import chunking
from coatcheck.knowledge.search import keywords
from tests.knowledge.support import FILLER, folder_of
from tests.support.helpers import EMAIL, assert_nothing_planted, bytes_under, gate_with

pytestmark = pytest.mark.usefixtures("each_database")

FILES = {
    "refunds.md": "---\ntags: [money, orders]\n---\n# Refunds\n\nWe pay refunds within five days.",
    "shipping.md": "---\ntags: [orders]\n---\n# Shipping\n\nA parcel arrives within two days.",
}


def sources(index, question, **options):
    return [hit.source for hit in index.search(question, **options)]


def counts(changes):
    return changes.added, changes.replaced, changes.removed, changes.unchanged


def test_a_hit_has_its_source_path_and_metadata(index):
    assert index.search("refund") == []
    index.sync(folder_of(FILES))
    (hit,) = index.search("How are my refunded payments handled?")
    assert (hit.source, hit.headings, hit.text) == ("refunds.md", ["Refunds"], "We pay refunds within five days.")
    assert hit.metadata == {"tags": ["money", "orders"]}


def test_filters(index):
    index.sync(folder_of(FILES))
    assert len(sources(index, "days", filters={"tags": "orders"})) == 2
    assert sources(index, "days", filters={"tags": "money"}) == ["refunds.md"]
    assert sources(index, "days", filters={"tags": "orders", "source": "shipping.md"}) == ["shipping.md"]
    assert sources(index, "days", filters={"colour": "' OR 1=1"}) == []


def test_edits_replace_and_deletions_vanish_even_from_the_disk(home):
    gate = Gate()
    index, folder = Index(gate), folder_of(FILES | {"old.md": "About the zeppelin.", "edit.md": "About the xylophon."})
    assert counts(index.sync(folder)) == (4, 0, 0, 0)
    assert sources(index, "zeppelin") == ["old.md"]
    (folder / "old.md").unlink()
    (folder / "edit.md").write_text("About the trombone.")
    assert counts(index.sync(folder)) == (0, 1, 1, 2)
    assert (sources(index, "zeppelin xylophon"), sources(index, "trombone")) == ([], ["edit.md"])
    gate.database.close()
    assert [word in bytes_under(home) for word in (b"eppelin", b"ylophon", b"rombon")] == [False, False, True]


def test_unchanged_files_are_skipped_however_many_batches_they_fill(index):
    folder = folder_of({f"{n}.md": f"# T{n}\n\n{FILLER} {n}\n\n# U{n}\n\n{n} {FILLER}" for n in range(70)})
    index.sync(folder)
    (folder / "1.md").touch()
    assert counts(index.sync(folder)) == (0, 0, 0, 70)


def test_a_changed_policy_recognizer_or_size_makes_files_be_read_again(index):
    folder = folder_of({"a.md": "The project is called zeppelin."})
    index.sync(folder)
    strict = Index(gate_with(policy={"deny": ["zeppelin"]}))
    assert strict.sync(folder).replaced == 1
    assert strict.search("project")[0].text == "The project is called [hidden]."
    for gate in (
        Gate(),
        Gate(recognizers=[Recognizer("code", "CODE", "zep+elin")]),
        gate_with(knowledge={"chunk_size": 500}),
    ):
        assert [Index(gate).sync(folder).replaced for _ in range(2)] == [1, 0]


def test_the_recipe_covers_the_code_that_shapes_chunks():
    folders = [recipe._PACKAGE / part for part in recipe._SHAPING_PARTS]
    assert all(folder.is_dir() for folder in folders)
    for module in (cleaning, chunking, detect, recipe):
        assert any(Path(module.__file__).is_relative_to(folder) for folder in folders)


def test_folders_and_articles_leave_each_other_alone(index):
    first, second = folder_of({"a.md": "First parcel."}, "one"), folder_of({"a.md": "Second parcel."}, "two")
    index.put("a.md", "Old parcel.")
    index.put("a.md", "Third parcel.", {"title": "Given"})
    for folder in (first, second, first):
        index.sync(folder)
    assert sorted(hit.text for hit in index.search("parcel")) == ["First parcel.", "Second parcel.", "Third parcel."]
    assert index.search("given")[0].headings == ["Given"]
    shutil.rmtree(first)
    assert (index.forget(first), index.remove("a.md"), index.remove("a.md")) == (1, True, False)
    assert [hit.text for hit in index.search("parcel")] == ["Second parcel."]


def test_a_notice_moves_to_another_page_when_its_keeper_is_deleted(index):
    folder = folder_of({f"{n}.md": f"Page number {n}.\n\nAll prices include tax." for n in range(3)})
    index.sync(folder)
    assert sources(index, "tax") == ["0.md"]
    (folder / "0.md").unlink()
    index.sync(folder)
    assert sorted(sources(index, "tax")) == ["1.md", "2.md"]


def test_copies_make_one_hit(index):
    index.sync(folder_of({"a.md": FILLER, "b.md": FILLER}))
    assert [hit.metadata for hit in index.search("sentence")] == [{"sources": ["a.md", "b.md"]}]


def test_a_file_that_breaks_is_named_on_every_run_and_leaves_the_index(index):
    index.sync(folder := folder_of(FILES))
    (folder / "refunds.md").write_bytes(b"caf\xe9 ")
    assert [index.sync(folder).problems[0].source for _ in range(2)] == ["refunds.md"] * 2
    assert sources(index, "days") == ["shipping.md"]


def test_an_interrupted_run_leaves_each_document_whole_and_the_next_one_finishes(index):
    index.sync(folder_of({f"{n}.md": f"Old parcel {n}." for n in range(50)}))
    folder = folder_of({f"{n}.md": f"New parcel {n}." for n in range(50)})

    def interrupt(stage, done, _total):
        if (stage, done) == ("Indexing", 40):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.sync(folder, progress=interrupt)
    assert len(found := sources(index, "parcel", limit=99)) == len(set(found)) == 50
    assert 0 < index.sync(folder).replaced < 50
    assert index.search("old") == []


@pytest.mark.parametrize(
    ("question", "source"),
    [
        ("환불", "0.md"),
        ("배송비는 얼마인가요?", "1.md"),
        ("차", "2.md"),
        ("갤럭시 버즈", "3.md"),
        ("컨테이너", "4.md"),
        ("docker", "4.md"),
        ("timeout", "5.md"),
        ("cafe", "6.md"),
        ("비밀번호", "7.md"),
    ],
)
def test_korean_particles_product_names_and_joined_words_are_found(index, question, source):
    texts = [
        "환불을 받습니다.",
        "배송비가 듭니다.",
        "차를 빌립니다.",
        "갤럭시버즈프로를 연결합니다.",
        "Docker컨테이너에서 돕니다.",
    ]
    texts += ["Set readTimeout.", "Het café.", "비밀\0번호를 바꿉니다."]
    index.sync(folder_of({f"{n}.md": text for n, text in enumerate(texts)}))
    assert sources(index, question)[0] == source


def test_a_question_is_text_whatever_it_holds(index):
    index.sync(folder_of(FILES))

    @settings(max_examples=60)
    @given(
        st.text()
        | st.lists(st.sampled_from(['"', "*", "NOT", "NEAR(", "text_terms:", "^", "\0", "\ud800"])).map(" ".join)
    )
    def check(noise):
        assert "refunds.md" in sources(index, f"{noise} refunds")

    check()


def test_common_terms_and_filters_still_find_the_chunk_past_the_budget(index, monkeypatch):
    monkeypatch.setattr(keywords, "_BUDGET", 8)
    index.sync(folder_of({f"{n:02}.md": f"Parcel label {n}." for n in range(30)} | {"z.md": "Parcel label printer."}))
    assert sources(index, "parcel label printer")[0] == "z.md"
    assert sources(index, "parcel label", filters={"source": "29.md"}) == ["29.md"]


def test_threads_search_while_another_writes(index):
    index.sync(folder_of(FILES))

    def work(number):
        if number % 5 == 0:
            index.put(f"kb/{number}", f"Article {number}.")
        return sources(index, "refunds")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40))) == [["refunds.md"]] * 40


def with_vectors(server, model="small", **others):
    return Index(gate_with(knowledge={"embedding_url": server.url, "embedding_model": model, **others}))


def test_vectors_find_what_keywords_cannot_and_obey_filters(server, index):
    hybrid = with_vectors(server, embedding_key="k")
    assert hybrid.sync(folder_of(FILES)).embedded == 2
    assert (sources(index, "package"), sources(hybrid, "package")[0]) == ([], "shipping.md")
    assert sources(hybrid, "package", filters={"tags": "money"}) == ["refunds.md"]
    assert server.authorization == "Bearer k"


def test_vectors_overturn_the_best_keyword_hit_only_when_they_weigh_half(server):
    with_vectors(server).sync(folder_of({"a.md": "Label it.", "b.md": "The parcel has a label."}))
    firsts = [sources(with_vectors(server, vector_weight=weight), "package label")[0] for weight in (0.4, 0.5)]
    assert firsts == ["a.md", "b.md"]


def test_the_embedder_sees_masked_and_spaced_text_only(server):
    index = with_vectors(server)
    index.put("a", f"# Docker컨테이너\n\nWrite to {EMAIL}.")
    index.search(f"Docker컨테이너 {EMAIL}")
    chunk, question = server.texts[-2:]
    assert chunk.startswith("Docker 컨테이너\n\nWrite to {")
    assert question == f"Docker 컨테이너 {chunk[-15:-1]}"
    assert_nothing_planted(server.texts)
    with pytest.raises(TypeError, match="gate"):
        EndpointEmbedder(server.url, "small").embed([EMAIL])


def test_only_new_chunks_are_embedded(server):
    index = with_vectors(server)
    for word, embedded in (("old", 2), ("new", 1), ("new", 0)):
        assert index.sync(folder_of({"a.md": f"# A\n\n{FILLER} {word}\n\n# B\n\n{FILLER}"})).embedded == embedded


@pytest.mark.parametrize(("model", "salt"), [("large", ""), ("small", "another model under the same name")])
def test_a_changed_embedder_is_noticed(server, model, salt):
    with_vectors(server).sync(folder := folder_of(FILES))
    server.salt, changed = salt, with_vectors(server, model)
    with pytest.raises(SetupError, match="another embedder"):
        changed.search("package")
    assert changed.sync(folder).embedded == 2
    assert sources(changed, "package")[0] == "shipping.md"


def test_when_the_embedder_fails_keywords_work_and_the_next_run_goes_on(server, index):
    server.statuses = [503, 200, 200, 401]
    with pytest.raises(UpstreamError, match="401"):
        with_vectors(server, embedding_batch=1).sync(folder := folder_of(FILES))
    assert len(sources(index, "days")) == 2
    assert with_vectors(server).sync(folder).embedded == 1


def test_a_rate_limit_is_waited_out_as_the_server_asks(server, monkeypatch):
    waits = []
    monkeypatch.setattr(http_client.time, "sleep", waits.append)
    embedder = EndpointEmbedder(server.url, "small")
    server.statuses = [429, 429]
    assert embedder.embed([Masked("A parcel.")]).shape == (1, 256)
    assert waits == [7, 7]

    server.statuses, server.retry_after = [429], "86400"
    with pytest.raises(UpstreamError, match="rate limit"):
        embedder.embed([Masked("A parcel.")])
    assert waits == [7, 7]


def test_the_embedder_goes_through_the_environments_proxy(server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    EndpointEmbedder("http://embeddings.invalid/v1", "small").embed([Masked("A parcel.")])
    assert server.targets == ["http://embeddings.invalid/v1/embeddings"]


@pytest.mark.parametrize("reply", [b"<html>", b'{"data": []}', b'{"data": [{"embedding": "abc"}]}'])
def test_a_strange_answer_from_the_embedder_is_an_error(server, reply):
    server.reply = reply
    with pytest.raises(UpstreamError):
        with_vectors(server).put("a", FILLER)


@pytest.mark.slow
def test_a_local_model_finds_a_page_in_another_language():
    pytest.importorskip("sentence_transformers")
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    index = Index(gate_with(knowledge={"embedding_model": model}))
    index.sync(folder_of(FILES))
    assert sources(index, "택배는 언제 도착하나요?")[0] == "shipping.md"
    assert sources(index, "refunds")[0] == "refunds.md"
