"""32-bit x86, whose floats are the x87's, and s390x, which is big-endian."""

import pytest

from building import cross
from project import BUILD
from remap_only import VIEWS, Build

LIBRARIES = ["libyaml-dev", "libxml2-dev"]


def i686():
    """This machine runs its programs, with the loader of the unpacked system."""
    system, triplet = BUILD / "i686-system", "i386-linux-gnu"
    cross.unpack_debian(system, "i386", LIBRARIES)
    search = f"{system}/lib/{triplet}:{system}/usr/lib/{triplet}"
    loader = [system / "lib" / triplet / "ld-linux.so.2", "--library-path", search]
    flags = ["--arch=x86_32", "--target-os=linux", "--cross-prefix=i686-linux-gnu-"]
    return Build("i686", [*flags, *cross.debian_flags(system, triplet)], loader)


def s390x():
    system, triplet = BUILD / "s390x-system", "s390x-linux-gnu"
    cross.unpack_debian(system, "s390x", LIBRARIES)
    flags = ["--arch=s390x", "--target-os=linux", f"--cross-prefix={triplet}-"]
    qemu = ["qemu-s390x", "-L", system]
    return Build("s390x", [*flags, *cross.debian_flags(system, triplet)], qemu)


@pytest.fixture(
    scope="module", params=[(i686, "ARCH_X86_32"), (s390x, "HAVE_BIGENDIAN")], ids=["i686", "s390x"]
)
def build(request):
    describe, trait = request.param
    build = describe()
    build.make("ffmpeg")
    assert build.has(trait)
    return build


def test_fate_of_remap(build):
    build.passes_fate()


def test_checkasm(build):
    """remap has no assembly for these. So this shows only that the tests link and set up."""
    build.passes_checkasm()


@pytest.mark.parametrize("view", VIEWS)
def test_the_same_bytes_as_on_the_host(build, view):
    build.gives_the_hosts_bytes(view, [f"-vf remap={view}"])
