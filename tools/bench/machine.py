"""Say what the CPU's times were measured on."""

from __future__ import annotations

import platform
import re
from pathlib import Path


def cpu_facts() -> dict[str, str]:
    return dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M))


def processor() -> str:
    """A virtual machine's name may not tell the generation, which the numbers do."""
    facts = cpu_facts()
    if "cpu family" not in facts:
        return platform.machine()
    virtual = ", virtual" * ("hypervisor" in facts["flags"].split())
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']}{virtual})"


def assembly() -> str:
    flags = set(cpu_facts().get("flags", "").split())
    if {"avx512_vbmi2", "avx512_vnni"} <= flags:
        return "`remap` ran its AVX-512 code."
    used = "AVX2" if "avx2" in flags else "NEON" if platform.machine() == "aarch64" else "C"
    return f"`remap` ran its {used} code; its AVX-512 code is not in these tables."


def describe(build: Path) -> str:
    (compiler,) = re.findall(r'#define CC_IDENT "(.*)"', (build / "config.h").read_text())
    return f"Measured on {processor()}, with {compiler}.\n{assembly()}"
