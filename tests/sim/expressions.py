# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Writes random OpenCL C expressions, and their inputs, for arithmetic.py.

They use no library and nothing that is undefined, so every machine must give the same bits.
"""

import random
import struct
from typing import NamedTuple

THREADS = 72  # a whole wave and a part of one, whatever their size
INPUTS = 3  # of each type, for each thread
RESULTS = 8  # of each check, at most
SLOT_B = 128  # the room for one value, up to a double16

# OpenCL's own half is an extension that the driver does not have.
HALF = "small_float"
INTEGERS = {"char": 8, "short": 16, "int": 32, "long": 64}
INTEGERS |= {"u" + name: bits for name, bits in INTEGERS.items()}
FLOATS = {HALF: "e", "float": "f", "double": "d"}
SIZES = {name: bits // 8 for name, bits in INTEGERS.items()}
SIZES |= {name: struct.calcsize(code) for name, code in FLOATS.items()}
KINDS = list(SIZES)
LENGTHS = [1, 2, 3, 4, 8, 16]

PRELUDE = """
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef _Float16 small_float;
#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
""" + "".join(
    f"typedef {HALF} {HALF}{n} __attribute__((ext_vector_type({n})));\n" for n in LENGTHS[1:]
)


class Type(NamedTuple):
    kind: str
    length: int

    def __str__(self) -> str:
        return self.kind + (str(self.length) if self.length > 1 else "")

    def size(self) -> int:
        return SIZES[self.kind] * self.length

    def of(self, kind: str) -> "Type":
        return Type(kind, self.length)

    def convert(self, value: str) -> str:
        if self.length == 1:
            return f"({self})({value})"
        return f"__builtin_convertvector({value}, {self})"

    def splat(self, number: object) -> str:
        return f"(({self})({self.kind})({number}))"

    def elements(self, value: str) -> list[str]:
        return [f"{value}.s{i:x}" for i in range(self.length)] if self.length > 1 else [value]

    def build(self, elements: list[str]) -> str:
        return f"(({self})({', '.join(f'({self.kind})({e})' for e in elements)}))"


class Check:
    """Statements that compute a few results, often from the same operands."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.defined: dict[Type, list[str]] = {}

        # What is computed from thread 0's inputs alone goes to the scalar unit.
        self.uniform_share = rng.choice([0, 0, 0.3, 1])

        kind = rng.choice(KINDS + ["int", "uint", "long", "ulong", "short"])
        t = self.type = Type(kind, rng.choices(LENGTHS, [8, 4, 2, 4, 1, 1])[0])

        # Several operations, each in both orders, give the compiler the most to confuse.
        a, b, c = self.operands(t, rng.choice([1, 1, 2, 3]), "abc")
        forms = rng.sample(self.forms(t), RESULTS // 2 if t.length <= 4 else 2)
        results = [form.format(a=x, b=y, c=c) for form in forms for x, y in [(a, b), (b, a)]]
        self.results = [self.define(t, result) for result in results]

    def source(self, index: int) -> str:
        stores = []
        for number, result in enumerate(self.results):
            slot = (index * RESULTS + number) * THREADS
            # A NaN's payload may differ.
            tidy = f" == {result} ? {result} : {self.type.splat(3)}" * (self.type.kind in FLOATS)
            stores += [f"*(global {self.type} *)(out + ({slot} + id) * {SLOT_B}) = {result}{tidy};"]
        return "\n".join(["{", *self.lines, *stores, "}\n"])

    def define(self, t: Type, expression: str, then: str = "") -> str:
        """`then` is a statement that may change the new variable, which it calls @."""
        name = f"t{len(self.lines)}"
        self.lines.append(f"{t} {name} = {expression};{then.replace('@', name)}")
        self.defined.setdefault(t, []).append(name)
        return name

    def number(self, kind: str) -> str:
        """A constant of a kind that instructions have special cases for."""
        choice = self.rng.choice
        if kind in FLOATS:
            return choice(["0.0", "0.0", "-0.0", "0.5", "1", "-1", "2", "-4", "255", "0.3", "1e3"])

        bits = INTEGERS[kind]
        power = 1 << choice([self.rng.randrange(bits), 8, 16, 23, 24, bits - 1])
        mask = int.from_bytes(bytes(choice([0, 255]) for _ in range(8)), "little")
        small = choice([0, 1, 2, 3, 7, 64, 65, -1, -16, -17, 1000])
        value = choice([power, power - 1, -power, mask, mask, small, self.rng.getrandbits(64)])
        return f"{value % (1 << bits):#x}ul"

    def constant(self, t: Type) -> str:
        if self.rng.random() < 0.6:
            return t.splat(self.number(t.kind))
        return t.build([self.number(t.kind) for _ in range(t.length)])

    def load(self, t: Type) -> str:
        thread = "0" if self.rng.random() < self.uniform_share else "id"
        slot = KINDS.index(t.kind) * INPUTS + self.rng.randrange(INPUTS)
        return f"*(global {t} *)(in + ({slot * THREADS} + {thread}) * {SLOT_B})"

    def integer_forms(self, t: Type) -> list[str]:
        bits, unsigned = INTEGERS[t.kind], t.of("u" + t.kind.removeprefix("u"))
        # A scalar that is narrower than an int would be promoted to one, which may overflow.
        wraps = t.of("uint") if t.length == 1 and bits < 32 else unsigned
        a, b, c = (wraps.convert(f"{{{name}}}") for name in "abc")
        ua, ub = unsigned.convert("{a}"), unsigned.convert("{b}")

        def shift() -> int:
            return self.rng.choice([self.rng.randrange(bits), self.rng.randrange(0, bits, 8)])

        def mask(kind: Type) -> str:
            return kind.splat(self.number(kind.kind))

        left, right, top = shift(), shift(), wraps.splat(bits - 1)
        carry = f"({b} + {c} < {c} ? {wraps.splat(1)} : {wraps.splat(0)})"
        wrapping = [
            *[f"{a} + {b}", f"{a} - {b}", f"{a} - {b}", f"{a} * {b}"] * 2,
            f"{a} * {b} + {c}",
            f"{a} + {b} + {c}",
            f"{a} + {b} + {carry} < {carry} ? {c} : {a}",
            f"{a} - {b} < {carry} ? {c} : {a} - {b} - {carry}",
            f"({a} ^ {b}) + {c}",
            f"({a} << {left}) + {b}",
            f"{a} << ({b} & {top})",
            f"{a} << {left} | {wraps.convert(ub)} >> {-left % bits}",
            f"{a} << ({b} & {top}) | {wraps.convert(ua)} >> (-{b} & {top})",
            *[f"({a} << {left} & {mask(wraps)}) | ({b} >> {right} & {mask(wraps)})"] * 2,
            f"{{a}} > {{b}} ? {t.convert(f'{a} - {b}')} : {t.convert(f'{b} - {a}')}",
        ]
        forms = [t.convert(form) for form in wrapping] + [
            f"{{a}} >> ({{b}} & {t.splat(bits - 1)})",
            f"{{a}} >> {right}",
            f"{{a}} >> {right} & {mask(t)}",
            f"({{a}} >> {right} & {mask(t)}) | {{b}}",
            f"{{a}} & {mask(t)}",
            *[f"{{a}} {op} {{b}}" for op in ("&", "|", "^", "| ~", "& ~", "^ ~")],
            "({a} & {b}) | (~{a} & {c})",
            t.convert(f"{{a}} {self.relation()} {{b}}"),
            "EACH(bitreverse, {a})",
            *[f"EACH({name}, {{a}}, {{b}})" for name in ("add_sat", "sub_sat", "min", "max")],
            "EACH(min, EACH(max, {a}, {b}), {c})",
            "EACH(max, EACH(max, {a}, {b}), {c})",
        ]

        # These take much code for each element.
        if t.size() <= 16:
            count = self.rng.choice(["popcountg(%s)", f"clzg(%s, {bits})", f"ctzg(%s, {bits})"])
            forms += [t.build([f"__builtin_{count % e}" for e in unsigned.elements(f"({ua})")])]

            undefined = f"{{b}} == {t.splat(0)}"
            if t != unsigned:
                undefined += f" | {{a}} == {t.splat(f'1ul << {bits - 1}')} & {{b}} == {t.splat(-1)}"
            divisor = self.rng.choice(
                [f"({undefined} ? {t.splat(1)} : {{b}})"] * 2
                + [t.splat(self.rng.choice([2, 3, 7, 64, 100, -5, 1 << (bits - 2)]))]
            )
            forms += [f"{{a}} / {divisor}", f"{{a}} % {divisor}"]
        return forms

    def float_forms(self, t: Type) -> list[str]:
        forms = ["{a} + {b}", "{a} - {b}", "{a} * {b}"] * 2
        forms += ["-{a} * EACH(abs, {b})", "-{a}", "EACH(abs, {a})"]
        forms += [f"EACH({name}, {{a}})" for name in ("floor", "ceil", "trunc", "rint")]
        # Adding zero hides which of two zeros was picked.
        picks = [
            "EACH(min, {a}, {b})",
            "EACH(max, {a}, {b})",
            "EACH(min, EACH(max, {a}, {b}), {c})",
        ]
        low, high = (t.splat(n) for n in self.rng.choice([(0, 1), (1, 2), (-4, 0.5)]))
        picks += [f"{sign}EACH(min, EACH(max, {{a}} * {{b}}, {low}), {high})" for sign in "+-"]
        forms += [f"{pick} + {t.splat(0)}" for pick in picks]
        forms += [f"({t.splat(0)} - {{a}}) * {{b}}"]
        # For small_floats, the host rounds an fma twice, and the GPU's division is not exact.
        if t.kind != HALF:
            forms += ["EACH(fma, {a}, {b}, {c})"] * 2
            forms += ["{a} / {b}", "EACH(sqrt, {a})"] * (t.length <= 4)
        return forms

    def relation(self) -> str:
        return self.rng.choice(["<", "<=", "==", "!=", ">", ">="])

    def forms(self, t: Type) -> list[str]:
        forms = self.integer_forms(t) if t.kind in INTEGERS else self.float_forms(t)
        return forms + [f"{{a}} {self.relation()} {{b}} ? {{c}} : {{{x}}}" for x in "ab"]

    def operands(self, t: Type, depth: int, names: str) -> list[str]:
        """Often they are all narrow, which allows cheaper instructions."""
        narrower = [k for k in INTEGERS if SIZES[k] < SIZES[t.kind]]
        way = self.rng.random()

        def make() -> str:
            return self.value(t, self.rng.randrange(depth))

        if narrower and way < 0.35:
            source = t.of(self.rng.choice(narrower))
            values = [t.convert(self.value(source, self.rng.randrange(depth))) for _ in names]
        elif t.kind in INTEGERS and way < 0.55:
            values = [self.field(t, make()) for _ in names]
        else:
            return [make() for _ in names]
        return [self.define(t, value) for value in values]

    def field(self, t: Type, value: str) -> str:
        bits = INTEGERS[t.kind]
        width = min(self.rng.choice([8, 16, 23, 24, 32]), bits - 1)
        shift = self.rng.choice([0, bits - width, self.rng.randrange(0, bits, 8)])
        mask = self.rng.choice([(1 << width) - 1, (1 << width) - 1, self.number(t.kind), -1])
        return f"{value} >> {shift} & {t.splat(mask)}"

    def operation(self, t: Type, depth: int) -> str:
        form = self.rng.choice(self.forms(t))
        names = "".join(name for name in "abc" if f"{{{name}}}" in form)
        operands = dict(zip(names, self.operands(t, depth, names), strict=True))
        return self.define(t, form.format(**operands))

    def conversion(self, t: Type, depth: int) -> str:
        # The GPU's code rounds twice on the way to a half from 64 bits.
        kinds = [k for k in KINDS if k != t.kind and (t.kind != HALF or SIZES[k] < 8)]
        source = t.of(self.rng.choice(kinds))
        value = self.value(source, depth)

        if t.kind in INTEGERS:
            bits, signed = INTEGERS[t.kind], not t.kind.startswith("u")
            limits = None
            if source.kind in FLOATS:
                most = min(2 ** (bits - 2), 2**15 if source.kind == HALF else 2**62)
                limits = -most * signed, most
            elif source.size() > t.size() and self.rng.random() < 0.3:
                most = 2 ** (bits - signed) - 1
                limits = (-most - 1) * (signed and not source.kind.startswith("u")), most
            if limits:
                low, high = map(source.splat, limits)
                value = f"EACH(min, EACH(max, {value}, {low}), {high})"
        return self.define(t, t.convert(value))

    def reinterpretation(self, t: Type, depth: int) -> str:
        """A float's bits would show a NaN's payload, and the fourth element of three is unset."""
        sources = [Type(kind, n) for kind in INTEGERS for n in LENGTHS if n != 3]
        sources = [source for source in sources if source.size() == t.size()]
        if t.kind in FLOATS or not sources:
            return self.conversion(t, depth)
        value = self.value(self.rng.choice(sources), depth)
        return self.define(t, f"__builtin_astype({value}, {t})")

    def shuffle(self, t: Type, depth: int) -> str:
        source = Type(t.kind, self.rng.choice([n for n in LENGTHS if n <= max(4, 2 * t.length)]))
        first, second = self.value(source, depth), self.value(source, 0)
        elements = source.elements(first) + source.elements(second)

        if source.length > 1 and self.rng.random() < 0.3:
            index = f"{self.value(Type('uint', 1), 0)} % {source.length}"
            changed = self.define(source, first, f" @[{index}] = {elements[-1]};")
            elements = [*source.elements(changed), *[f"{first}[{index}]"] * source.length]
        return self.define(t, t.build(self.rng.choices(elements, k=t.length)))

    def loop(self, t: Type, depth: int) -> str:
        """Carries a value from one basic block to another."""
        start, step = self.value(t, depth), self.value(t, 0)
        turns = self.value(Type("uchar", 1), 0)
        body = f"@ = {step} - @" if t.kind in FLOATS else f"@ = @ >> 1 ^ {step}"
        return self.define(t, start, f" for (int i = {turns} % 4; i; i--) {body};")

    def dot_product(self, t: Type, depth: int) -> str:
        if t.kind not in INTEGERS or t.length > 1:
            return self.operation(t, depth + 1)

        factors = Type(self.rng.choice(["char", "uchar", "short", "ushort"]), 4)
        wraps = t.of("ulong" if t.size() == 8 else "uint")
        x, y = (factors.elements(self.value(factors, 0)) for _ in range(2))
        total = wraps.convert(self.value(t, depth))
        for i in self.rng.sample(range(4), self.rng.randrange(2, 5)):
            join = self.rng.choice("++++-^")
            total = f"{wraps.convert(x[i])} * {wraps.convert(y[i])} {join} ({total})"
        return self.define(t, total)

    def value(self, t: Type, depth: int) -> str:
        if t in self.defined and self.rng.random() < 0.25:
            return self.rng.choice(self.defined[t])
        if not depth:
            return self.define(t, self.load(t) if self.rng.random() < 0.8 else self.constant(t))
        if self.rng.random() < 0.5:
            return self.operation(t, depth)

        ways = [self.conversion, self.reinterpretation, self.shuffle, self.loop, self.dot_product]
        return self.rng.choices(ways, [7, 4, 4, 1, 1])[0](t, depth - 1)


def random_value(rng: random.Random, kind: str) -> bytes:
    """Favours the edges of a type's range, and never gives a signalling NaN."""
    size = SIZES[kind]
    bits = size * 8
    edge = (1 << rng.randrange(bits + 1)) + rng.randrange(-2, 3)
    pattern = rng.choice([rng.getrandbits(bits), rng.getrandbits(bits), edge, -edge]) % (1 << bits)
    data = pattern.to_bytes(size, "little")
    if kind in INTEGERS:
        return data

    (value,) = struct.unpack(FLOATS[kind], data)
    if value != value or rng.random() < 0.3:
        value = rng.choice([rng.uniform(-300, 300), rng.randrange(-9, 9) / 2, -0.0, 1e999, -1e999])
        value = float("nan") if rng.random() < 0.05 else value
    return struct.pack(FLOATS[kind], value)


def random_inputs(rng: random.Random) -> bytes:
    slots = []
    for kind in KINDS:
        values = [random_value(rng, kind) for _ in range(500)]
        slots += [b"".join(rng.choices(values, k=16)) for _ in range(INPUTS * THREADS)]
    return b"".join(slot.ljust(SLOT_B, b"\0") for slot in slots)
