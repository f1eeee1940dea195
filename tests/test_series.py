"""The shape of the series, and make series and make rebase on a miniature of it."""

import os
import re
import shutil

import pytest

import manual
from harness import run
from patching import merge, scratch, series, topics, verify
from project import ROOT, TREE

MAX_ADDED_LINES = 600

SENDER = {"GIT_AUTHOR_NAME": "Zoë Sender", "GIT_AUTHOR_EMAIL": "sender@example.com"}
API_HEADING = "API changes, most recent first:\n\n"


def version(major, minor, micro):
    parts = {"MAJOR": major, "MINOR": minor, "MICRO": micro}
    return "".join(f"#define LIBAVUTIL_VERSION_{part} {n:3}\n" for part, n in parts.items())


def changelog(*entries):
    unreleased = "".join(f"- {entry}\n" for entry in entries)
    return "Newest first.\n\n" + f"version <next>:\n{unreleased}\n" * bool(entries) + "version 1:\n"


OLD = {
    "RELEASE": "1.0\n",
    "Changelog": changelog(),
    "doc/APIchanges": API_HEADING,
    "libavutil/version.h": version(1, 1, 100),
    "libavdevice/version.h": version(1, 1, 100),
    "tests/fate/hw.mak": "stock\n",
    "a.c": "a\n",
    "b.c": "b\n",
}
NEW = OLD | {
    "RELEASE": "2.0\n",
    "Changelog": changelog("theirs"),
    "doc/APIchanges": API_HEADING + "x - lavu 2.7.100 - theirs.h\n\n",
    "libavutil/version.h": version(2, 7, 103),
    "libavdevice/version.h": version(2, 4, 100),
}
PATCHES = {
    "a: fix it": {"a.c": "a fixed\n", "tests/fate/hw.mak": "stock\na\n"},
    "a: add a function": {
        "new.c": "new\n",
        "Changelog": changelog("a function"),
        "doc/APIchanges": API_HEADING + "x - lavu 1.2.100 - ours.h\n\n",
        "libavutil/version.h": version(1, 2, 100),
        "tests/fate/hw.mak": "stock\na\nfunction\n",
    },
    "b: extend it": {"b.c": "b extended\n", "Changelog": changelog("a function", "more b")},
}
LETTERS = {
    "all.txt": "Subject: everything\n\nWhy.\n",
    "a.txt": "Subject: about a\nFirst: a: fix it\n\nWhy a.\n",
    "b.txt": "Subject: about b\nFirst: b: extend it\n\nWhy b.\n",
}


def put(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def git(folder, *parts):
    who = "-c user.name=project -c user.email=nobody@project.example"
    return run("git", who, *parts, cwd=folder).stdout.decode().strip()


def commit(folder, subject, files, *options):
    put(folder, files)
    git(folder, "add .")
    git(folder, "commit -q -m", [subject], *options)


class Project:
    def __init__(self, folder):
        self.folder, self.tree = folder, folder / "build/ffmpeg"

    def make(self, *parts, **variables):
        return run("make", *parts, cwd=self.folder, **(SENDER | variables)).log

    def refuses(self, *parts, **variables):
        done = run("make", *parts, cwd=self.folder, check=False, **variables)
        assert done.returncode and "Traceback" not in done.log
        return done.log

    def tarball(self, files):
        put(self.folder / "ffmpeg-2", files)
        run("tar -czf new.tar.gz ffmpeg-2", cwd=self.folder)
        return "ONTO=new.tar.gz"

    def read(self, path):
        return (self.tree / path).read_text()

    def state(self):
        patches = {path.name: path.read_text() for path in self.folder.glob("patches/*.patch")}
        return git(self.tree, "rev-parse HEAD upstream"), patches


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("miniature"))
    shutil.copy(ROOT / "Makefile", project.folder)
    shutil.copytree(ROOT / "tools", project.folder / "tools")
    put(project.folder / "patches/cover", LETTERS)
    run("git init -q", project.tree)
    commit(project.tree, "FFmpeg release", OLD)
    git(project.tree, "tag upstream")
    for subject, files in PATCHES.items():
        commit(project.tree, subject, files, "-m Because.")
    project.make("refresh")
    return project.folder


@pytest.fixture
def project(template, tmp_path):
    run("cp -a", template, tmp_path / "project")
    return Project(tmp_path / "project")


def test_the_manuals_way_to_master(project):
    master = project.folder.parent / "master"
    run("git init -q -b master", master)
    commit(master, "theirs", NEW)
    git(master.parent, "clone -q master ffmpeg")
    for command in (
        manual.command("make rebase ONTO=../ffmpeg"),
        manual.command("make series"),
        manual.command("git -C ../ffmpeg am"),
    ):
        committer = {"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com"}
        run("sh -ec", [command], cwd=project.folder, **SENDER, **committer)
    applied = git(master.with_name("ffmpeg"), "log --reverse --format=%s origin/master..")
    assert applied.splitlines() == list(PATCHES)


def test_no_patch_is_too_large_to_review():
    """Tests, their references and the licence notices of new files do not count."""
    log = run("git log -p --format=%x00%s upstream..HEAD -- . :!tests :!lib*/tests/*", cwd=TREE)
    notice = re.compile(r"^@@ -0,0 .*\n(\+.*\n){,20}?\+.*Boston, MA.*\n\+.*\n", re.M)
    sizes = {
        patch.partition("\n")[0]: len(re.findall(r"^\+(?!\+\+ b/)", notice.sub("", patch), re.M))
        for patch in log.stdout.decode().split("\0")[1:]
    }
    assert max(sizes.values()) > MAX_ADDED_LINES // 2
    assert {subject: size for subject, size in sizes.items() if size > MAX_ADDED_LINES} == {}


def test_each_api_change_has_the_version_that_its_patch_sets():
    logged, real = [], []
    for name in git(TREE, "rev-list upstream..HEAD -- doc/APIchanges").split():
        log = git(TREE, f"show {name}:doc/APIchanges")
        entry = re.search(r" - (lav\w+) \d+\.(\d+)\.(\d+)", log)
        header = git(TREE, f"show {name}:{merge.LIBRARIES[entry[1]]}/version.h")
        logged.append((entry[1], int(entry[2]), int(entry[3])))
        real.append((entry[1], merge.numbers(header)["MINOR"], merge.numbers(header)["MICRO"]))
    assert logged and logged == real


def test_only_the_cover_letters_say_where_things_were_tested():
    patches = series.decode(series.read())
    places = re.compile(r"simulat|\bqemu\b|virtual\s+machine|not\s+on\s+a\s+GPU", re.I)
    assert [patch.name for patch in patches if places.search(patch.message)] == []
    for topic in topics.read([patch.message.partition("\n")[0] for patch in patches]):
        assert re.search(r"\b([Tt]ested|ran|run|checked)\b", topic.letter.body), topic.name


def test_the_first_topic_is_a_few_fixes_that_need_no_test_programs():
    patches = series.decode(series.read())
    first = topics.read([patch.message.partition("\n")[0] for patch in patches])[0]
    assert len(first.patches) <= 12
    for patch in patches[: first.patches.stop]:
        assert not patch.new_files and b" a/tests/" not in patch.diff, patch.name


def test_the_manual_lists_the_topics_as_they_are():
    subjects = [patch.message.partition("\n")[0] for patch in series.decode(series.read())]
    page = (ROOT / "doc/upstream.md").read_text()
    table = page.partition("| Topic |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `(.+?)` \|.*\| (.+) \|$", table, re.M)
    assert [(name, re.findall("`(.+?)`", needs)) for name, needs in rows] == [
        (topic.name, topic.letter.needs) for topic in topics.read(subjects)
    ]


def test_mails_are_from_the_sender_and_other_authors_keep_their_patches(project):
    commit(project.tree, "c: add it", {"c.c": "c\n"}, "--author='Another <another@example.com>'")
    project.make("series")
    mails = project.folder / "build/series"
    letter = (mails / "0000-cover-letter.txt").read_text()
    assert "[PATCH 0/4] everything" in letter and "<sender@example.com>" in letter
    assert "Patches 3-4: about b" in letter and "Why b." in letter and "***" not in letter

    git(project.tree, "checkout -q upstream")
    git(project.tree, "am", sorted(mails.glob("b/*.patch")))
    assert git(project.tree, "log --format=%an upstream..") == "Another\nZoë Sender"
    assert project.read("Changelog") == changelog("more b") and project.read("a.c") == "a\n"


def test_only_the_sender_signs_off_and_only_when_asked(project):
    commit(project.tree, "c: add it", {"c.c": "c\n"}, "--author='Another <another@example.com>'")

    def sign_offs(*arguments):
        project.make("series", *arguments)
        mails = sorted(project.folder.glob("build/series/**/*.patch"))
        return [re.findall("^Signed-off-by: (.*)", mail.read_text(), re.M) for mail in mails]

    assert sign_offs("SIGNOFF=1") == [["Zoë Sender <sender@example.com>"]] * 8
    assert sign_offs() == sign_offs("SIGNOFF=0") == [[]] * 8
    assert "SIGNOFF must be 1 or 0" in project.refuses("series SIGNOFF=no", **SENDER)


@pytest.mark.parametrize("local, other, places", [("b", "a", "1-2"), ("a", "b", "1-1")])
def test_a_topic_that_is_not_mailed_is_in_the_tree_but_in_no_mail(project, local, other, places):
    letter = LETTERS[f"{local}.txt"].replace("\n\n", "\nMailed: no\n\n")
    put(project.folder / "patches/cover", {f"{local}.txt": letter})
    assert f"Left out the topic {local}" in project.make("series")
    assert (project.read("a.c"), project.read("b.c")) == ("a fixed\n", "b extended\n")

    mails = project.folder / "build/series"
    assert [path.name for path in mails.iterdir() if path.is_dir()] == [other]
    assert f"Patches {places}: about {other}" in (mails / "0000-cover-letter.txt").read_text()
    text = "".join(path.read_text() for path in mails.rglob("*") if path.is_file())
    assert f"{other}.c" in text
    assert not any(word in text for word in (f"{local}.c", f"about {local}", f"Why {local}"))


@pytest.mark.parametrize(
    "header, message", [("no", "needs 'a', which is not mailed"), ("never", "must be yes or no")]
)
def test_a_letter_that_cannot_be_followed_is_refused(project, header, message):
    letters = {
        "a.txt": LETTERS["a.txt"].replace("\n\n", f"\nMailed: {header}\n\n"),
        "b.txt": LETTERS["b.txt"].replace("\n\n", "\nNeeds: a\n\n"),
    }
    put(project.folder / "patches/cover", letters)
    assert message in project.refuses("series", **SENDER)


def test_refresh_refuses_a_patch_that_rewrites_a_line_of_our_file(project):
    before = project.state()[1]
    commit(project.tree, "b: rewrite it", {"new.c": "newer\n"})
    log = project.refuses("refresh")
    assert "b-rewrite-it.patch changes or removes a line that a-add-a-function.patch adds" in log
    assert project.state()[1] == before and (project.folder / "new.c").read_text() == "new\n"


@pytest.mark.parametrize(
    "path, counts",
    [
        ("libavutil/frame.h", True),
        ("fftools/ffmpeg.c", True),
        ("libavutil/version.h", False),
        ("libavutil/Makefile", False),
        ("libavutil/tests/fifo.c", False),
    ],
)
def test_which_files_are_undone_to_see_a_patchs_tests_fail(path, counts):
    assert verify.is_code(path) == counts


def test_a_changed_setting_outdates_only_the_files_that_name_it(tmp_path, monkeypatch):
    settings = "#define CONFIG_A 0\n#define CONFIG_B {}\n"
    sources = {"a.c": "#if CONFIG_A\n", "b.c": "#if CONFIG_B\n", "b.asm": "%if CONFIG_B\n"}
    run("git init -q", tmp_path)
    commit(tmp_path, "sources", sources)
    put(tmp_path, {"config.h": settings.format(0)})
    files = [tmp_path / name for name in (*sources, "config.h")]
    for file in files:
        os.utime(file, (1, 1))

    def configure(*_):
        put(tmp_path, {"config.h": settings.format(1)})

    monkeypatch.setattr(scratch, "SOURCE", tmp_path)
    monkeypatch.setattr(scratch, "OBJECTS", tmp_path)
    monkeypatch.setattr(scratch.builds, "run_configure", configure)
    scratch.configure([])
    assert [file.name for file in files if file.stat().st_mtime > 1] == ["b.c", "b.asm"]


def test_without_an_identity_nothing_is_written(project):
    nobody = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": 1, "GIT_AUTHOR_NAME": ""}
    assert "git config --global user.name" in project.refuses("series", **nobody)
    assert not (project.folder / "build/series").exists()


def test_a_topic_must_say_what_it_needs(project):
    commit(project.tree, "b: use the fix", {"a.c": "a fixed and used\n"})
    log = project.refuses("series", **SENDER)
    assert "topic 'b' needs more" in log and "'b: use the fix' does not apply" in log

    letters = project.folder / "patches/cover"
    put(letters, {"b.txt": LETTERS["b.txt"].replace("\n\n", "\nNeeds: a\n\n")})
    project.make("series")
    letter = (project.folder / "build/series/b/0000-cover-letter.txt").read_text()
    assert "FFmpeg 1.0, after these series:\n  about a\n" in letter

    put(letters, {"b.txt": LETTERS["b.txt"].replace("extend", "rename")})
    assert "'b: rename it', which is not in the series" in project.refuses("series", **SENDER)


def test_versions_and_logs_are_merged_and_only_refresh_keeps_the_result(project):
    before = project.state()
    assert "3 patches on FFmpeg 2.0" in project.make("rebase", project.tarball(NEW))
    assert project.read("libavutil/version.h") == version(2, 8, 100)
    assert project.read("Changelog") == changelog("theirs", "a function", "more b")
    ours = "x - lavu 2.8.100 - ours.h\n\n"
    assert project.read("doc/APIchanges") == NEW["doc/APIchanges"].replace("x", ours + "x", 1)
    assert project.state()[1] == before[1]

    project.make("refresh")
    assert "lavu 2.8.100" in project.state()[1]["a-add-a-function.patch"]
    assert "make refresh" in project.make("rebase-abort")
    project.make("refresh")
    assert project.state() == before


def test_a_micro_version_stays_one_in_the_header_and_in_the_log(project):
    entry = "x - lavu 1.2.101 - ours.h\n\n"
    log = project.read("doc/APIchanges").replace(API_HEADING, API_HEADING + entry)
    files = {"doc/APIchanges": log, "libavutil/version.h": version(1, 2, 101)}
    commit(project.tree, "b: take another format", files)
    project.make("rebase", project.tarball(NEW))
    assert project.read("libavutil/version.h") == version(2, 8, 101)
    assert project.read("doc/APIchanges").startswith(API_HEADING + "x - lavu 2.8.101 - ours.h")


def test_the_version_of_libavdevice_is_merged(project):
    commit(project.tree, "b: add an option", {"libavdevice/version.h": version(1, 1, 101)})
    project.make("rebase", project.tarball(NEW))
    assert project.read("libavdevice/version.h") == version(2, 4, 101)


def test_a_conflict_stops_and_can_be_aborted_or_continued(project):
    before, onto = project.state(), project.tarball(NEW | {"b.c": "b changed\n"})
    assert "'b: extend it' conflicts in build/ffmpeg:\n    b.c\n" in project.refuses("rebase", onto)
    assert "<<<<<<<" in project.read("b.c")
    assert "under way" in project.refuses("rebase", onto)
    assert "middle of a rebase" in project.refuses("refresh")
    assert "b.c" in project.refuses("rebase")

    project.make("rebase-abort")
    assert project.state() == before
    assert git(project.tree, "log -1 --format=%s abandoned-rebase") == "a: add a function"

    project.refuses("rebase", onto)
    put(project.tree, {"b.c": "b changed and extended\n"})
    git(project.tree, "add b.c")
    assert "3 patches on FFmpeg 2.0" in project.make("rebase")

    # The resolution outlives an abort.
    project.make("rebase-abort")
    project.refuses("rebase", onto)
    assert project.read("b.c") == "b changed and extended\n"


def test_onto_a_git_checkout_that_has_fixed_a_fault_itself(project):
    checkout = project.folder / "master"
    run("git init -q", checkout)
    commit(checkout, "release", NEW | {"a.c": "a fixed their way\n"})
    wanted = git(checkout, "rev-parse HEAD")
    commit(checkout, "later", {"b.c": "b changed\n"})

    assert "'a: fix it' conflicts" in project.refuses("rebase ONTO=master REV=HEAD^")
    git(project.tree, "rebase --skip")
    assert project.read("tests/fate/hw.mak") == "stock\nfunction\n"
    put(project.folder, {"patches/cover/a.txt": "Subject: a\nFirst: a: add a function\n\nWhy.\n"})
    assert wanted in project.make("series")

    git(checkout, "checkout -q", wanted)
    git(checkout, "am", sorted(project.folder.glob("build/series/*.patch")))
    assert git(checkout, "rev-parse HEAD^{tree}") == git(project.tree, "rev-parse HEAD^{tree}")


def test_a_rebase_refuses_bad_input_and_unsaved_work(project):
    before = project.state()
    for arguments, message in {
        "rebase": "no rebase is under way",
        "rebase-abort": "no rebase to go back from",
        "rebase ONTO=missing": "no such file",
        "rebase ONTO=Makefile": "cannot unpack",
        "rebase ONTO=tools": "neither a tarball nor",
        "rebase ONTO=build/ffmpeg REV=missing": "has no commit 'missing'",
        "rebase " + project.tarball({"README": ""}): "does not hold FFmpeg",
    }.items():
        assert message in project.refuses(arguments)
    put(project.tree, {"a.c": "unsaved\n"})
    assert "uncommitted changes" in project.refuses("rebase", project.tarball(NEW))
    assert project.state() == before and project.read("a.c") == "unsaved\n"


def test_the_mission_leaves_ffmpeg_and_the_core_of_libavfilter_alone():
    log = git(TREE, "log --reverse --format=%H%x20%s upstream..HEAD").splitlines()
    commits, subjects = zip(*(entry.split(" ", 1) for entry in log))
    last = {topic.name: commits[topic.patches[-1]] for topic in topics.read(list(subjects))}
    core = "avfilter avfiltergraph filters formats framesync vf_crop vf_hwupload"
    paths = ["fftools", *(f"libavfilter/{name}.[ch]" for name in core.split())]
    assert git(TREE, f"diff --name-only upstream {last['remap-cuda']} --", paths) == ""
    assert git(TREE, f"diff --name-only upstream {last['local']} --", paths) != ""
