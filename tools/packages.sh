#!/bin/sh
# usage: packages.sh [--check] JOB
#
# JOB is configure, build, codecs, demo, package, wheel, windows, gpu-check, check, arm,
# check-patches or check-full.
#
# Make sure that the programs a job needs are present. Missing ones are
# installed with apt where that needs no password; otherwise, or with --check,
# the command that installs them is printed.
set -eu

install=yes
if [ "${1-}" = --check ]; then
    install=
    shift
fi

missing=

# need PACKAGE PROBE...
need() {
    package=$1
    shift
    case "$missing " in *" $package "*) return ;; esac
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

program() {
    need "$1" command -v "${2:-$1}"
}

probe() {
    case $1 in
    configure)
        program python3
        program git
        program make
        program tar
        program xz-utils xz
        program pkg-config
        ;;
    build)
        probe configure
        program gcc
        need libc6-dev test -e /usr/include/stdio.h
        need zlib1g-dev pkg-config zlib
        need libyaml-dev pkg-config yaml-0.1
        need libxml2-dev pkg-config libxml-2.0
        need libdrm-dev pkg-config libdrm
        need libegl-dev pkg-config egl
        need libgles-dev pkg-config glesv2
        program clang
        case $(uname -m) in x86_64 | i?86) program nasm ;; esac
        ;;
    codecs)
        probe build
        need libopenh264-dev pkg-config openh264
        need libdav1d-dev pkg-config dav1d
        need libsvtav1enc-dev pkg-config SvtAv1Enc
        need libvpx-dev pkg-config vpx
        need libopus-dev pkg-config opus
        need libgnutls28-dev pkg-config gnutls
        need libsrt-gnutls-dev pkg-config srt
        need ca-certificates test -e /etc/ssl/certs/ca-certificates.crt
        ;;
    demo)
        probe codecs
        need libx264-dev pkg-config x264
        need libx265-dev pkg-config x265
        ;;
    package)
        probe codecs
        program dpkg-dev dpkg-shlibdeps
        ;;
    wheel)
        probe codecs
        program cmake
        need python3-dev python3-config --includes
        need python3-venv python3 -c 'import ensurepip'
        ;;
    windows)
        probe configure
        program gcc
        need libc6-dev test -e /usr/include/stdio.h
        program clang
        program nasm
        program cmake
        program meson
        program ninja-build ninja
        program perl
        program g++-mingw-w64-x86-64-posix x86_64-w64-mingw32-g++-posix
        ;;
    gpu-check)
        probe build
        need libx264-dev pkg-config x264
        need libx265-dev pkg-config x265
        need python3-dev python3-config --includes
        ;;
    check)
        probe gpu-check
        probe demo
        # For their dependencies, which the newer Mesa in build/testbed shares.
        need libegl-mesa0 dpkg -s libegl-mesa0
        need libgl1-mesa-dri dpkg -s libgl1-mesa-dri
        program qemu-system-x86 qemu-system-x86_64
        need busybox-static dpkg -s busybox-static
        need locales test -e /usr/share/i18n/locales/de_DE
        program gcc-mingw-w64-x86-64-win32 x86_64-w64-mingw32-gcc
        program g++
        program cppcheck
        program shellcheck
        need python3-venv python3 -c 'import ensurepip'
        ;;
    arm)
        probe gpu-check
        program gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc
        need libc6-dev-arm64-cross dpkg -s libc6-dev-arm64-cross
        program qemu-user qemu-aarch64
        ;;
    check-patches)
        probe check
        program ccache
        ;;
    check-full)
        probe check-patches
        probe arm
        program gcc-i686-linux-gnu i686-linux-gnu-gcc
        need libc6-dev-i386-cross dpkg -s libc6-dev-i386-cross
        program gcc-s390x-linux-gnu s390x-linux-gnu-gcc
        need libc6-dev-s390x-cross dpkg -s libc6-dev-s390x-cross
        program wine
        need wine64 dpkg -s wine64
        probe package
        probe wheel
        probe windows
        program chromium
        program openssl
        program abigail-tools abidiff
        # The package must install beside it.
        need ffmpeg test -x /usr/bin/ffmpeg
        ;;
    *)
        echo "packages.sh: unknown job '$1'" >&2
        exit 2
        ;;
    esac
}

probe "${1-}"
[ -n "$missing" ] || exit 0

sudo=sudo
[ "$(id -u)" != 0 ] || sudo=

if [ -n "$install" ] && command -v apt-get >/dev/null &&
    { [ -z "$sudo" ] || sudo -n true 2>/dev/null; }; then
    echo "Installing:$missing"
    # One unreachable repository fails the update but need not fail the install.
    $sudo apt-get update -qq || true
    # shellcheck disable=SC2086 # a list of words
    if $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends $missing; then
        exit 0
    fi
fi

cat >&2 <<EOF
error: missing packages:$missing
On Debian or Ubuntu, install them with this command and try again:
    ${sudo:+sudo }apt-get update && ${sudo:+sudo }apt-get install$missing
EOF
exit 1
