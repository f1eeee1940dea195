"""Execute nvdisasm's listing of an integer kernel, to count what a GPU would do.

All threads at one instruction run it together, the earliest instruction first, which is how
a warp's threads meet again after a branch. NVIDIA does not document the instructions. So
the caller compares what is stored with the right picture, and an unknown one is an error.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from struct import pack
from typing import Any

import numpy as np

from bench.cases import Array
from project import Error

WARP, SECTOR = 32, 32
PARAMETERS_AT = {"sm_75": 0x160, "sm_87": 0x160, "sm_90": 0x210}
COMPARISONS = {
    "EQ": np.equal,
    "NE": np.not_equal,
    "LT": np.less,
    "LE": np.less_equal,
    "GT": np.greater,
    "GE": np.greater_equal,
}
# These only tell the hardware where threads meet.
IDLE = ("NOP", "BSSY", "BSYNC", "BREAK", "BMOV", "WARPSYNC", "YIELD")
LOW = 0xFFFFFFFF


@dataclass
class Instruction:
    guard: str
    name: str
    modes: list[str]
    operands: list[str]


def parse(listing: str, kernel: str) -> tuple[list[Instruction], dict[str, int]]:
    """Return a kernel's instructions, and the place of each label among them."""
    body = listing.partition(f"\n.text.{kernel}:\n")[2].partition("//-----")[0]
    code: list[Instruction] = []
    labels = {}
    for line in body.replace(".reuse", "").splitlines():
        if line.endswith(":"):
            labels[line[:-1]] = len(code)
        elif match := re.match(r"\s*/\*\w+\*/\s+(?:@(\S+) )?([\w.]+)(.*);", line):
            name, *modes = match[2].split(".")
            operands = [operand.strip() for operand in match[3].split(",")]
            code.append(Instruction(match[1] or "", name, modes, operands))
    return code, labels


def signed(value: Any, bits: Any = 32) -> Any:
    return (value << 64 - bits) >> 64 - bits


def lookup(table: int, a: Any, b: Any, c: Any) -> Any:
    """Any bitwise function of three values."""
    terms = [
        (a if i & 4 else ~a) & (b if i & 2 else ~b) & (c if i & 1 else ~c)
        for i in range(8)
        if table >> i & 1
    ]
    return sum(terms, np.int64(0))


@dataclass
class Counts:
    instructions: int = 0  # one for each warp that issues one
    requests: int = 0  # loads and stores, likewise
    sectors: int = 0  # that each of those touches
    touched: list[Array] = field(default_factory=list)  # a block's number, then a sector's

    def block_sectors(self) -> int:
        return len(np.unique(np.concatenate(self.touched)))


class Machine:
    """Some blocks of one launch. Values are int64, and registers hold their low 32 bits."""

    def __init__(
        self,
        arch: str,
        grid: Sequence[int],
        block: Sequence[int],
        parameters: bytes,
        memory: dict[int, bytes],
        blocks: Array,
    ) -> None:
        self.constants = pack("6I", *block, *grid).ljust(PARAMETERS_AT[arch], b"\0") + parameters
        self.starts = np.array(sorted(memory))
        self.sizes = np.array([len(memory[start]) for start in self.starts])
        self.offsets = np.cumsum(self.sizes) - self.sizes
        self.memory = np.frombuffer(b"".join(memory[at] for at in self.starts), np.uint8).copy()
        self.stored = np.zeros(len(self.memory), bool)
        self.counts = Counts()

        self.block_size = int(np.prod(block))
        self.threads: Array = np.arange(len(blocks) * self.block_size)
        self.total = len(self.threads)
        self.registers: dict[str, Array] = {}
        for name, numbers, shape in (
            ("TID", self.threads % self.block_size, block),
            ("CTAID", blocks[self.threads // self.block_size], grid),
        ):
            for axis, values in zip("ZYX", np.unravel_index(numbers, list(shape)[::-1])):
                self.registers[f"SR_{name}.{axis}"] = values

    def region(self, start: int) -> tuple[Array, Array]:
        """The bytes of one piece of memory, and which of them were stored to."""
        index = np.searchsorted(self.starts, start)
        part = slice(self.offsets[index], self.offsets[index] + self.sizes[index])
        return self.memory[part], self.stored[part]

    def read(self, operand: str, word: int = 0) -> Any:
        if operand[0] == "!":
            return self.read(operand[1:]) ^ 1
        if operand[0] == "~":
            return self.read(operand[1:]) ^ LOW
        if re.fullmatch(r"-?(0x)?[0-9a-f]+", operand):
            return np.int64(int(operand, 0) >> 32 * word & LOW)
        if operand[0] == "-":  # not reduced, so that it carries as the hardware's does
            return (self.read(operand[1:]) ^ LOW) + 1
        if operand in ("RZ", "URZ", "SRZ", "PT", "UPT"):
            return np.int64(operand.endswith("T"))
        if match := re.fullmatch(r"c\[0x0\]\[(0x\w+|U?RZ)\]", operand):
            at = 4 * word + (0 if match[1].endswith("Z") else int(match[1], 0))
            return np.int64(int.from_bytes(self.constants[at : at + 4], "little"))
        values = self.register(operand, word)
        return values if len(self.threads) == self.total else values[self.threads]

    def read64(self, operand: str) -> Any:
        return self.read(operand) | self.read(operand, 1) << 32

    def register(self, name: str, word: int) -> Array:
        if match := re.fullmatch(r"(U?[RP])(\d+)", name):
            name = f"{match[1]}{int(match[2]) + word}"
            if name not in self.registers:
                self.registers[name] = np.zeros(self.total, np.int64)
        if name not in self.registers:
            raise Error(f"the SASS operand {name} is not modelled")
        return self.registers[name]

    def write(self, name: str, *words: Any) -> None:
        for word, value in enumerate([value & LOW for value in words]):
            if name not in ("RZ", "URZ", "PT", "UPT"):
                where = slice(None) if len(self.threads) == self.total else self.threads
                self.register(name, word)[where] = value

    def warps(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.threads // WARP)))

    def access(self, operand: str, size: int) -> Array:
        """Count a load or a store, and return where its bytes are in self.memory."""
        address = np.zeros(len(self.threads), np.int64)
        for term in operand.rpartition("[")[2][:-1].split("+"):
            if term.endswith(".U32"):
                address += self.read(term[:-4])
            else:
                address += self.read64(term.removesuffix(".64")) if "R" in term else int(term, 0)
        index = np.searchsorted(self.starts, address, "right") - 1
        within = address - self.starts[index]
        if (index < 0).any() or (within + size > self.sizes[index]).any() or (address % size).any():
            raise Error("the SASS makes an access that is out of bounds or misaligned")

        touched = np.unique(self.threads // WARP << 44 | address // SECTOR)
        self.counts.requests += self.warps()
        self.counts.sectors += len(touched)
        blocks = (touched >> 44) * WARP // self.block_size
        self.counts.touched.append(np.unique(blocks << 44 | touched & (1 << 44) - 1))
        return np.asarray((self.offsets[index] + within)[:, None] + np.arange(size))

    def transfer(self, name: str, modes: list[str], operands: list[str]) -> None:
        width = next((mode for mode in modes if re.fullmatch(r"[SU]?\d+", mode)), "32")
        size = int(width.lstrip("SU")) // 8
        if name == "LDG":
            loaded = self.memory[self.access(operands[1], size)]
            words = loaded.view(f"<{'i' if width[0] == 'S' else 'u'}{min(size, 4)}")
            self.write(operands[0], *words.astype(np.int64).T)
            return
        where = self.access(operands[0], size)
        values = np.empty((len(self.threads), max(size // 4, 1)), "<u4")
        for word in range(values.shape[1]):
            values[:, word] = self.read(operands[1], word)
        self.memory[where], self.stored[where] = values.view(np.uint8)[:, :size], True

    def test(self, name: str, modes: list[str], operands: list[str]) -> None:
        """The instructions whose results are predicates."""
        a, b, c = map(self.read, operands[2:5])
        if name == "PLOP3":
            results = [lookup(int(table, 0), a, b, c) & 1 for table in operands[5:7]]
        else:
            a, b = (a, b) if "U32" in modes else (signed(a), signed(b))
            holds = COMPARISONS[modes[0]](a, b).astype(np.int64)
            if "EX" in modes:
                holds = np.where(a == b, self.read(operands[5]), holds)
            results = [v | c if "OR" in modes else v ^ c if "XOR" in modes else v & c
                       for v in (holds, holds ^ 1)]  # fmt: skip
        for target, result in zip(operands, results):
            self.write(target, result)

    def add(self, name: str, modes: list[str], operands: list[str]) -> None:
        """The instructions that can take and give carries."""
        target, *sources = operands
        carries = []
        while re.fullmatch(r"U?P\w", sources[0]):
            carries.append(sources.pop(0))
        values = [self.read(source) for source in sources]
        if name == "IMAD":
            a, b = (v if "U32" in modes else signed(v) for v in values[:2])
            if "WIDE" in modes or "HI" in modes:
                total = a * b + self.read64(sources[2])
                self.write(target, *([total >> 32] if "HI" in modes else [total, total >> 32]))
                return
            values[:2] = [a * b & LOW]
        elif name == "LEA":
            high = signed(values[0]) >> 32 if "SX32" in modes else 0
            if "HI" in modes and "SX32" not in modes:
                high = values.pop(2)
            shifted = (values[0] & LOW | high << 32) << values.pop(2)
            values[0] = (shifted >> 32 if "HI" in modes else shifted) & LOW
        total = sum(values)
        self.write(target, total)
        for i, carry in enumerate(carries):
            self.write(carry, (total >> 32 > i).astype(np.int64))

    def compute(self, name: str, modes: list[str], values: list[Any]) -> Any:
        """The instructions with one result."""
        a, b, c = (*values, 0, 0)[:3]
        if name in ("MOV", "S2R", "S2UR", "R2UR"):
            return a
        if name == "SEL":
            return np.where(c, a, b)
        if name == "SGXT":
            return a & (1 << b) - 1 if "U32" in modes else signed(a, b)
        if name == "PRMT":
            picks = [b >> 4 * i & 15 for i in range(4)]
            chosen = [(a | c << 32) >> 8 * (pick & 7) & 255 for pick in picks]
            return sum(np.where(picks[i] & 8, (chosen[i] >> 7) * 255, chosen[i]) << 8 * i
                       for i in range(4))  # fmt: skip
        if name == "SHF":
            b = b & 31 if "W" in modes else np.minimum(b, 63 if "64" in modes[1] else 32)
            both = a | c << 32
            if modes[0] == "R" and "HI" in modes:
                return (signed(c) if modes[-2][0] == "S" else c) >> b
            return both >> b if modes[0] == "R" else both << b >> 32 * ("HI" in modes)
        if name in ("IMNMX", "VIMNMX", "VIADDMNMX"):
            a, b = (
                v & LOW if "U32" in modes else signed(v) for v in (sum(values[:-2]), values[-2])
            )
            result = np.where(values[-1], np.minimum(a, b), np.maximum(a, b))
            return np.maximum(result, 0) if "RELU" in modes else result
        raise Error(f"the SASS instruction {name} is not modelled")

    def execute(self, name: str, modes: list[str], operands: list[str]) -> None:
        if name in ("LDG", "STG"):
            self.transfer(name, modes, operands)
        elif name in ("ISETP", "PLOP3"):
            self.test(name, modes, operands)
        elif name in ("IADD3", "VIADD", "IMAD", "LEA"):
            self.add(name, modes, operands)
        elif name in ("LDC", "CS2R"):
            words = 2 if "64" in modes or (name == "CS2R" and "32" not in modes) else 1
            self.write(operands[0], *(self.read(operands[1], word) for word in range(words)))
        elif name == "LOP3":
            *targets, a, b, c, table, _ = operands
            result = lookup(int(table, 0), self.read(a), self.read(b), self.read(c)) & LOW
            self.write(targets[-1], result)
            if len(targets) > 1:
                self.write(targets[0], (result != 0).astype(np.int64))
        elif name == "P2R":
            bits, mask = sum(self.read(f"P{i}") << i for i in range(7)), self.read(operands[3])
            self.write(operands[0], bits & mask | self.read(operands[2]) & ~mask)
        elif name == "HFMA2" and operands[1:3] == ["-RZ", "RZ"]:  # a way to load a constant
            halves = np.array([float(half) for half in operands[:2:-1]], "<f2")
            self.write(operands[0], np.int64(halves.view("<u4")[0]))
        elif name not in IDLE:
            self.write(operands[0], self.compute(name, modes, [*map(self.read, operands[1:])]))

    def run(self, code: list[Instruction], labels: dict[str, int]) -> Counts:
        waiting = {0: self.threads}

        def send(threads: Array, place: int) -> None:
            if len(threads):
                waiting[place] = (
                    np.union1d(waiting[place], threads) if place in waiting else threads
                )

        while waiting:
            place = min(waiting)
            self.threads = present = waiting.pop(place)
            self.counts.instructions += self.warps()
            instruction = code[place]
            name, operands = instruction.name.removeprefix("U"), instruction.operands

            conditions = [instruction.guard] if instruction.guard else []
            conditions += operands[:-1] if name == "BRA" else []
            active = np.ones(len(present), bool)
            for condition in conditions:
                active &= self.read(condition) != 0
            self.threads = present[active] if conditions else present

            if name == "BRA":
                send(self.threads, labels[operands[-1].strip("`()")])
            elif name != "EXIT" and len(self.threads):
                self.execute(name, instruction.modes, operands)
            send(present[~active] if name in ("BRA", "EXIT") else present, place + 1)
        return self.counts
