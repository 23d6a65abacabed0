"""Names, links, permissions, encodings and the wrong scope."""

import codecs
import os
import stat
from pathlib import Path

import pytest

from coatcheck.bulk import mask_files, redact_files, restore_files
from coatcheck.errors import InputError, NotFoundError
from tests.support.files import masked, restored
from tests.support.helpers import EMAIL, KOREAN_NAME, NAME, PHONE


def write(files):
    for name, content in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_bytes(content.encode() if isinstance(content, str) else content)


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Dr. Marit van der Berg", "Berg"),
        ("010.4821.7735", "7735"),
        ("call_010_4821_7735.txt", "7735"),
        ("MaritVanDerBerg.txt", "Berg"),
        ("invoice_marit_oosterhuis_2024.csv", "oosterhuis"),
        ("MARIT-OOSTERHUIS.md", "OOSTERHUIS"),
        ("Marit.Oosterhuis", "Oosterhuis"),
        (f"{EMAIL}.eml", "postvak"),
        (f"{KOREAN_NAME}_이력서.txt", "서연"),
        (" ".join(f"m{number}@b.nl" for number in range(24)) + ".txt", "b.nl"),
    ],
)
def test_a_personal_name_is_masked_and_comes_back(gate, scope, name, value):
    write({f"{name}/{name}": "fine"})
    mask_files("in", "masked", gate, scope)
    (path,) = files_in("masked")
    assert (value in path, path.endswith(".txt")) == (False, name.endswith(".txt"))
    restore_files("masked", "back", scope)
    assert files_in("back") == files_in("in")


def test_ordinary_names_stay(gate):
    names = """README.md annual_report_2024.csv export-20240312-101500.json OrderHistory.txt app.log.1 v1.2.3
        meeting-notes.md customers.csv user_guide.html ticket_48213.txt 환불_정책.txt openstaande_facturen.csv"""
    write(dict.fromkeys(names.split(), "fine"))
    redact_files("in", "out", gate)
    assert files_in("out") == files_in("in")


def test_a_value_from_one_file_is_hidden_in_the_others_and_in_names(gate):
    write({"a zq81kx.txt": "See zq81kx.", "b.csv": "id,password\n1,zq81kx\n"})
    redact_files("in", "out", gate)
    assert files_in("out") == {"a [hidden].txt": b"See [hidden].", "b.csv": b"id,password\n1,[hidden]\n"}


def test_redaction_keeps_folders_apart(gate):
    write({f"{EMAIL}/a.txt": "1", f"{PHONE}/b.txt": "2"})
    redact_files("in", "out", gate)
    assert files_in("out") == {"[hidden]/b.txt": b"2", "[hidden] 2/a.txt": b"1"}


def test_links_are_followed_or_named(gate):
    write({"a.txt": "fine", "../elsewhere/b.txt": EMAIL})
    Path("out").mkdir()
    for name, target in {"linked": "../elsewhere", "loop": ".", "broken": "gone", "result": "../out"}.items():
        Path("in", name).symlink_to(target)
    os.mkfifo("in/pipe")
    Path("out/linked").symlink_to("../elsewhere")
    with pytest.raises(InputError, match="Left out 4") as caught:
        redact_files("in", "out", gate)
    assert all(f"in/{name} is" in str(caught.value) for name in ("loop", "broken", "result", "pipe"))
    assert files_in("out") == {"a.txt": b"fine", "linked/b.txt": b"[hidden]"}
    assert Path("elsewhere/b.txt").read_text() == EMAIL


def test_a_private_file_stays_private_and_so_is_a_restored_one(gate, scope):
    write({"private/a.txt": EMAIL, "open.txt": EMAIL})
    for name, mode in {"private": 0o700, "private/a.txt": 0o600, "open.txt": 0o644}.items():
        Path("in", name).chmod(mode)
    mask_files("in", "masked", gate, scope)
    restore_files("masked", "back", scope)
    for name in ("masked/private", "masked/private/a.txt", "back", "back/open.txt"):
        assert stat.S_IMODE(Path(name).stat().st_mode) in (0o600, 0o700)


@pytest.mark.parametrize(
    ("mark", "codec", "given"),
    [
        (codecs.BOM_UTF16_BE, "utf-16-be", None),
        (codecs.BOM_UTF16_BE, "utf-16-be", "utf-16"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "cp1252"),
        (codecs.BOM_UTF32_BE, "utf-32-be", None),
        (codecs.BOM_UTF32_LE, "utf-32-le", None),
        (codecs.BOM_UTF8, "utf-8", "utf-8"),
        (b"", "utf-8", "utf-8-sig"),
        (b"", "utf-16-be", None),
        (b"", "utf-16-be", "utf-16"),
        (b"", "cp949", "cp949"),
        (b"", "iso2022_kr", "iso2022_kr"),
    ],
)
def test_an_encoding_comes_back_byte_for_byte(gate, scope, mark, codec, given):
    write({"a.csv": mark + f"last_name,메모\r\nPage,{KOREAN_NAME}입니다\r\n".encode(codec)})
    mask_files("in", "masked", gate, scope, encoding=given)
    assert "Page" not in Path("masked/a.csv").read_text(codec)
    restore_files("masked", "back", scope, encoding=given)
    assert files_in("back") == files_in("in")


def test_a_value_that_the_encoding_lacks_is_refused(scope):
    write({"a.txt": scope.mask(f"{KOREAN_NAME}입니다").removesuffix("입니다")})
    with pytest.raises(InputError, match="CP1252 lacks"):
        restore_files("in/a.txt", "back.txt", scope, encoding="cp1252")
    assert not Path("back.txt").exists()


def test_the_wrong_scope_is_refused_before_anything_is_written(gate, scope):
    other = gate.scope()
    write({"a.txt": "fine", "b.txt": scope.mask(EMAIL)})
    own = other.mask(PHONE)
    with pytest.raises(NotFoundError, match="none of these tokens"):
        restore_files("in", "back", other)
    assert not Path("back").exists()
    write({"a.txt": own})
    assert restore_files("in", "back", other) == 1


def test_a_template_is_no_sign_of_the_wrong_scope(gate, scope):
    masked(f"I am {NAME}.", gate, scope, "a.txt")
    template = "Dear {customername}, see {3f2504e0-4f89-41d3-9a0c-0305e82c3301}"
    assert restored(template, scope, "b.txt") == template
