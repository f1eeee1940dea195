"""make series: the whole series and each topic, as mails from the user."""

from __future__ import annotations

import email.utils
import functools
import shutil
import tempfile
import textwrap
from pathlib import Path

from patching import commits, topics, tree
from patching.commits import BASE, git, line
from patching.topics import Topic
from project import BUILD, ROOT, TREE, Error, run, say

FOLDER = BUILD / "series"

Person = tuple[str, str]


def sender() -> Person:
    """Whom the user's own git would name as the author of a commit here."""
    try:
        ident = run("git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", cwd=ROOT)
    except Error:
        raise Error(
            "the patches are sent under your name, but git does not know it. Run\n"
            '    git config --global user.name "Your Name"\n'
            "    git config --global user.email you@example.com"
        ) from None
    name, _, rest = ident.decode().partition(" <")
    return name, rest.partition(">")[0]


def identity(person: Person) -> dict[str, str]:
    return commits.identity(*person, date=email.utils.formatdate(localtime=True))


def transplant(commit: str, parent: str) -> str:
    """Apply a commit's change to another parent; return the tree."""
    with tempfile.TemporaryDirectory() as folder:

        def indexed(*args: str, stdin: bytes = b"") -> str:
            env = {"GIT_INDEX_FILE": f"{folder}/index", "MERGE_PARENT": parent}
            return line(git(*args, cwd=TREE, stdin=stdin, **env))

        indexed("read-tree", parent)
        diff = git("diff-tree", "-p", "--binary", f"{commit}^", commit)
        indexed("apply", "--cached", "--3way", "--whitespace=nowarn", stdin=diff)
        return indexed("write-tree")


@functools.cache
def restack(commit: str, parent: str, person: Person) -> str:
    """Copy a commit onto a parent. An author who has a real address stays its author."""
    log = git("log", "-1", "--format=%T%n%an%n%ae%n%B", commit).decode()
    content, name, address, message = log.split("\n", 3)
    if len(set(git("rev-parse", f"{commit}^^{{tree}}", f"{parent}^{{tree}}").split())) > 1:
        try:
            content = transplant(commit, parent)
        except Error as error:
            raise Error(f"'{message.splitlines()[0]}' does not apply:\n{error}") from None
    who = identity(person if address.endswith(".example") else (name, address))
    stdin = message.strip().encode() + b"\n"
    return line(git("commit-tree", content, "-p", parent, cwd=TREE, stdin=stdin, **who))


def stack(originals: list[str], parent: str, person: Person) -> str:
    for commit in originals:
        parent = restack(commit, parent, person)
    return parent


def write(
    folder: Path, span: str, subject: str, body: str, person: Person, *, sign_off: bool
) -> None:
    options = ["--no-signature", "--numbered", "--cover-letter", "-o", str(folder)]
    # Someone else's patch names its author in the body, since the mail is the sender's.
    options += [f"--from={person[0]} <{person[1]}>", span]
    if sign_off:
        options.append("--signoff")
    git("format-patch", *options, cwd=TREE, stdin=b"", **identity(person))
    # Under another ending, so that `git am *.patch` does not stop at it.
    template = folder / "0000-cover-letter.patch"
    text = template.read_bytes().replace(b"*** SUBJECT HERE ***", subject.encode(), 1)
    template.with_suffix(".txt").write_bytes(text.replace(b"*** BLURB HERE ***", body.encode(), 1))
    template.unlink()


def paragraph(text: str) -> str:
    return textwrap.fill(text, 72, break_on_hyphens=False)


def whole_letter(parts: list[Topic], upstream: str) -> str:
    sections = [topics.introduction().body, paragraph(f"The series applies to {upstream}.")]
    places, count = {}, 0
    for topic in parts:
        places[topic.name] = f"{count + 1}-{count + len(topic.patches)}"
        count += len(topic.patches)
        heading = f"Patches {places[topic.name]}: {topic.letter.subject}"
        needed = ", ".join(places[need.name] for need in topic.needs)
        needs = f"These need patches {needed}." if needed else "These need no others."
        sections += [f"{heading}\n{'-' * len(heading)}", needs, topic.letter.body]
    return "\n\n".join(sections)


def topic_letter(topic: Topic, upstream: str) -> str:
    needs = "".join(f"\n  {need.letter.subject}" for need in topic.needs)
    opening = paragraph(
        f"This applies to {upstream}"
        + (", after these series:" if needs else ", and needs no other series.")
    )
    return f"{opening}{needs}\n\n{topic.letter.body}"


def export(signoff: str) -> None:
    if signoff not in ("", "0", "1"):
        raise Error(f"SIGNOFF must be 1 or 0, not '{signoff}'")
    person = sender()
    tree.update()
    tree.require_committed("They would be missing from the patches: commit or discard them first.")
    commits.install_merge_driver()

    log = git("log", "--reverse", "--format=%H %s", f"{BASE}..HEAD").decode().splitlines()
    originals = [entry.partition(" ")[0] for entry in log]
    everything = topics.read([entry.partition(" ")[2] for entry in log])
    parts = [topic for topic in everything if topic.letter.mailed]
    mailed = [originals[n] for topic in parts for n in topic.patches]
    base, upstream = line(git("rev-parse", BASE)), commits.describe_base()
    write_mails = functools.partial(write, person=person, sign_off=signoff == "1")

    with tempfile.TemporaryDirectory(dir=BUILD) as temporary:
        folder = Path(temporary, "series")
        for topic in parts:
            needed = [originals[n] for need in topic.needs for n in need.patches]
            try:
                start = stack(needed, base, person)
                head = stack([originals[n] for n in topic.patches], start, person)
            except Error as error:
                raise Error(
                    f"the topic '{topic.name}' needs more than patches/cover/{topic.name}.txt "
                    f"says. Without the other topics, {error}"
                ) from None
            letter = topic_letter(topic, upstream)
            write_mails(folder / topic.name, f"{start}..{head}", topic.letter.subject, letter)
        head, letter = stack(mailed, base, person), whole_letter(parts, upstream)
        write_mails(folder, f"{base}..{head}", topics.introduction().subject, letter)
        shutil.rmtree(FOLDER, ignore_errors=True)
        folder.rename(FOLDER)

    who = f"{person[0]} <{person[1]}>"
    say(f"Wrote {len(mailed)} patches from {who} for {upstream} to build/series")
    for topic in parts:
        needs = ", ".join(need.name for need in topic.needs) or "nothing else"
        say(f"    {topic.name + '/':14}{len(topic.patches):3} patches, needing {needs}")
    for topic in everything:
        if not topic.letter.mailed:
            say(f"Left out the topic {topic.name}, which is not mailed")
