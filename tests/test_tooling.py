"""./configure and the Makefile, in a copy of the repository."""

import dataclasses
import hashlib
import http.server
import shutil
import threading

import pytest

import manual
from building import fetch
from harness import run
from patching import series, topics
from project import BUILD, ROOT, Error, write

OURS = "libavfilter/remap/filter/filter.c"
GIT = "git -c gc.auto=0 -c user.name=test -c user.email=test@example.com -C build/ffmpeg"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    for name in ("configure", "Makefile", "tools", "patches/cover", *series.read()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    shutil.copytree(BUILD / "downloads", folder / "build/downloads")
    run("make tree", cwd=folder)
    # Linking a file changes its ctime, for which git would read all of them again.
    run(GIT, "config core.trustctime false", cwd=folder)
    return folder


@pytest.fixture
def clone(template, tmp_path):
    """Its build folder is hard links to the template's: replace a file there, never write to it."""
    shutil.copytree(template, tmp_path / "clone", ignore=shutil.ignore_patterns("build"))
    run("cp -al", template / "build", tmp_path / "clone")
    yield tmp_path / "clone"
    shutil.rmtree(tmp_path / "clone")


def append(path, text="/* changed */\n"):
    write(path, path.read_bytes() + text.encode())


def refused(clone, command, message, **options):
    done = run(command, cwd=clone, check=False, **options)
    assert done.returncode and message in done.log and "Traceback" not in done.log


def test_refresh_round_trips(clone):
    # Otherwise nothing would be written.
    (clone / "build/ffmpeg/.git/series-state.json").unlink()
    shutil.rmtree(clone / "patches")
    (clone / OURS).unlink()
    run("make refresh", cwd=clone)
    run("diff -r -x cover", ROOT / "patches", clone / "patches")
    assert all((clone / path).read_bytes() == file.data for path, file in series.read().items())


def test_an_edit_reaches_the_tree_and_touches_nothing_else(clone):
    other = clone / "build/ffmpeg/libavutil/hwcontext_cuda.c"
    before = other.stat().st_mtime_ns
    append(clone / OURS)
    run("make tree", cwd=clone)
    assert (clone / "build/ffmpeg" / OURS).read_text() == (clone / OURS).read_text()
    assert other.stat().st_mtime_ns == before


def test_a_commit_in_the_tree_becomes_a_patch(clone):
    append(clone / "build/ffmpeg/libavutil/log.c")
    (clone / "build/ffmpeg/libavutil/new.c").write_text("int x;\n")
    run(GIT, "add .", cwd=clone)
    run(GIT, "commit -m 'avutil/log: change it' -m Because.", cwd=clone)
    run("make refresh", cwd=clone)
    assert "+/* changed */" in (clone / "patches/avutil-log-change-it.patch").read_text()
    assert (clone / "patches/series").read_text().endswith("it.patch\n    libavutil/new.c\n")
    assert (clone / "libavutil/new.c").read_text() == "int x;\n"


@pytest.mark.slow
def test_the_manuals_way_to_change_a_patch(clone):
    changed = "libavutil/hwcontext_cuda.c"
    commit = run(GIT, "log -1 --format=%H", changed, cwd=clone).stdout.decode().strip()
    append(clone / "build/ffmpeg" / changed)
    who = {"NAME": "test", "EMAIL": "test@example.com"}
    identity = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
    script = manual.block("--fixup COMMIT").replace("COMMIT", commit)
    run("sh -ec", [script], cwd=clone, GIT_SEQUENCE_EDITOR=":", **identity)
    assert (clone / "patches/series").read_text() == (ROOT / "patches/series").read_text()
    assert sum("+/* changed */" in p.read_text() for p in clone.glob("patches/*.patch")) == 1


def test_a_new_file_grows_and_can_still_be_edited_in_place(clone):
    append(clone / "build/ffmpeg" / OURS, "/* later */\n")
    run(GIT, "commit -am 'avfilter/remap: grow' -m Because.", cwd=clone)
    run("make refresh", cwd=clone)
    (clone / OURS).write_text((clone / OURS).read_text().replace("/* later", "/* edited"))
    run("make tree", cwd=clone)
    shown = run(GIT, "show --format=%s -U0", cwd=clone).stdout.decode()
    assert shown.startswith("avfilter/remap: grow") and shown.endswith("\n+/* edited */\n")
    assert "later" not in shown


def test_neither_direction_overwrites_unsaved_work(clone):
    append(clone / OURS, "/* here */\n")
    append(clone / "build/ffmpeg" / OURS, "/* there */\n")
    refused(clone, "make tree", "uncommitted changes")
    refused(clone, "make refresh", "uncommitted changes")
    assert (clone / OURS).read_text().endswith("/* here */\n")
    assert (clone / "build/ffmpeg" / OURS).read_text().endswith("/* there */\n")


def test_a_patch_that_does_not_apply_is_named_and_mending_it_recovers(clone):
    patch = next((clone / "patches").glob("*last-chroma-row*"))
    good = patch.read_text()
    patch.write_text(good.replace("\n-  ", "\n-  wrong", 1))
    refused(clone, "make tree", f"patches/{patch.name} does not apply")
    patch.write_text(good)
    run("make tree", cwd=clone)


def test_the_exported_series_and_its_topics_apply_to_pristine_ffmpeg(clone):
    sender = {"GIT_AUTHOR_NAME": "A Sender", "GIT_AUTHOR_EMAIL": "sender@example.com"}
    run("make series", cwd=clone, **sender)
    trees = run(GIT, "log --reverse --format=%T upstream..", cwd=clone).stdout.split()

    def mails(topic=""):
        return sorted((clone / "build/series" / topic).glob("*.patch"))

    def applied(patches):
        run(GIT, "checkout -q upstream", cwd=clone)
        run(GIT, "am", patches, cwd=clone)
        authors = run(GIT, "log --format=%ae upstream..", cwd=clone).stdout.split()
        assert authors == [b"sender@example.com"] * len(patches) and patches
        return run(GIT, "rev-parse HEAD^{tree}", cwd=clone).stdout.strip()

    subjects = [patch.message.partition("\n")[0] for patch in series.decode(series.read())]
    parts = [topic for topic in topics.read(subjects) if topic.letter.mailed]
    assert applied(mails()) == trees[parts[-1].patches[-1]]
    checked = run("sh tools/check_commit_msg.sh upstream..HEAD", cwd=clone / "build/ffmpeg")
    assert "WARNING" not in checked.log

    assert [len(mails(topic.name)) for topic in parts] == [len(topic.patches) for topic in parts]
    # These leave out topics that come before them in the series.
    applied(mails("groundwork") + mails("remap"))
    applied(mails("v4l2"))
    # No topic conflicts with one that it does not need, in the Changelog or elsewhere.
    in_turn = [mail for topic in parts for mail in mails(topic.name)]
    assert applied(in_turn) == trees[parts[-1].patches[-1]]


def test_a_tarball_with_the_wrong_checksum_is_refused(clone):
    refused(clone, "./configure --ffmpeg-tarball=Makefile", "wrong checksum")
    fetch.verify(fetch.FFMPEG, clone / "build/downloads" / fetch.FFMPEG.cached.name)


def test_a_missing_tool_is_named_with_the_command_that_installs_it(tmp_path):
    for name in ("dirname", "id", "cat", "python3", "make", "tar", "xz", "pkg-config"):
        (tmp_path / name).symlink_to(shutil.which(name))
    refused(ROOT, "./configure", "apt-get install git", PATH=tmp_path)


def test_gpu_check_says_that_there_is_no_gpu():
    refused(ROOT, "make gpu-check", "no usable GPU", CUDASIM_DEVICES=0)


def test_a_broken_download_is_explained_and_the_next_one_recovers(tmp_path, monkeypatch, capsys):
    content = b"tarball" * 1000
    replies = [content[:100], content.upper(), content, content]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(replies.pop(0))

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    pin = dataclasses.replace(fetch.FFMPEG, sha256=hashlib.sha256(content).hexdigest(), url=url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetch, "DOWNLOADS", tmp_path)
    monkeypatch.setattr(fetch, "apt_mirrors", list)

    for message in ("interrupted", "wrong checksum"):
        with pytest.raises(Error, match="--ffmpeg-tarball"):
            fetch.fetch(pin)
        assert message in capsys.readouterr().err and not list(tmp_path.iterdir())
    assert fetch.fetch(pin).read_bytes() == content
    pin.cached.write_bytes(b"damaged")
    assert fetch.fetch(pin).read_bytes() == content
    server.shutdown()


def test_the_tarball_is_not_made_without_unsaved_work(clone):
    append(clone / "build/ffmpeg/libavutil/hwcontext_cuda.c")
    refused(clone, "make dist", "The tarball would lack them")


@pytest.mark.parametrize("flags, message", [("--prefix=/usr", "layout"), ("'", "quotation")])
def test_the_package_refuses_bad_flags(template, flags, message):
    refused(template, "python3 -B tools/main.py prepare-package", message, PACKAGE_FLAGS=flags)
