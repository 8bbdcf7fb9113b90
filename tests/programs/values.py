# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Writes the expressions of a program. None has a side effect, and none can be undefined."""

import random
from collections.abc import Collection
from dataclasses import dataclass, field

from tree import Node, node

BITS = {"char": 8, "short": 16, "int": 32, "long": 64}
BITS |= {"u" + name: bits for name, bits in BITS.items()}
SCALARS = list(BITS)
VECTORS = [f"{name}{length}" for name in SCALARS if name[0] == "u" for length in (2, 4)]
UNION = {"bytes": ("uchar", 8), "halves": ("short", 4), "words": ("uint", 2), "all": ("ulong", 1)}
TABLE_LENGTH = 8
BUILTINS = {"clz": 1, "popcount": 1} | dict.fromkeys(
    ["min", "max", "rotate", "mul_hi", "hadd", "add_sat", "sub_sat"], 2
)


def constant(kind: str, number: int) -> Node:
    if kind in VECTORS:
        return node(kind, f"({kind}){{{', '.join([str(number)] * int(kind[-1]))}}}")
    if kind == "uint":
        return node(kind, f"{number}u")
    return node(kind, f"({kind}){number}{'ul' if number >> 31 else ''}")


def cast(kind: str, value: Node) -> Node:
    return value if value.kind == kind else node(kind, f"({kind})$", value)


def unsigned(kind: str) -> str:
    """Gives a type that is unsigned even after promotion, and so cannot overflow."""
    return kind if kind in VECTORS else "ulong" if BITS[kind] == 64 else "uint"


def wrapping(kind: str, left: Node, operator: str, right: Node) -> Node:
    wide = unsigned(kind)
    return cast(kind, node(wide, f"($ {operator} $)", cast(wide, left), cast(wide, right)))


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    is_uniform: bool = False

    def read(self) -> Node:
        return Node(self.type, [self.name], self.name)


@dataclass
class Shape:
    """What all the functions of one program have in common."""

    rng: random.Random
    seed: int
    types: list[str]  # A type is listed more than once to make it more likely.
    members: dict[str, tuple[str, int]]  # The type and length of each array in the structure.
    fields: dict[str, str]  # The type of each of its scalars.
    uniform_share: float

    def scalar(self) -> str:
        return self.rng.choice([kind for kind in self.types if kind in BITS])


@dataclass
class Values:
    """What one function can read. A uniform value is the same in all of a group's work-items."""

    shape: Shape
    variables: list[Variable] = field(default_factory=list)
    arrays: dict[str, tuple[str, int]] = field(default_factory=dict)
    structs: list[str] = field(default_factory=list)
    pointers: list[str] = field(default_factory=list)  # Generic pointers to the structure.
    pointer_arrays: list[str] = field(default_factory=list)  # Each has two such pointers.
    cursors: dict[str, str] = field(default_factory=dict)  # Generic pointers to a scalar type.

    def __post_init__(self) -> None:
        self.rng = self.shape.rng

    def readable(self, kinds: list[str], uniform: bool) -> list[Variable]:
        return [v for v in self.variables if v.type in kinds and (v.is_uniform or not uniform)]

    def number(self, kind: str) -> int:
        bits, rng = BITS[kind], self.rng
        edge = (1 << rng.choice([7, 8, 15, 16, 24, 31, 32, 63, 64])) - rng.randrange(2)
        return rng.choice([rng.randrange(1, 66), edge, rng.getrandbits(bits)]) % (1 << bits)

    def index(self, length: int, uniform: bool = False) -> Node:
        if length == 1 or self.rng.random() < 0.4:
            return node("place", str(self.rng.randrange(length)))
        return node("place", f"$ % {length}", self.value("uint", 0, uniform))

    def pointer(self, depth: int = 1) -> Node:
        if depth and self.rng.random() < 0.5:
            choices = self.pointer(depth - 1), self.pointer(depth - 1)
            return node("pointer", "($ ? $ : $)", self.condition(0), *choices)
        if self.pointer_arrays and self.rng.random() < 0.2:
            return node("pointer", f"{self.rng.choice(self.pointer_arrays)}[$]", self.index(2))
        return node("pointer", self.rng.choice(self.pointers + [f"(&{s})" for s in self.structs]))

    def member(self, struct: Node) -> tuple[str, Node]:
        """Gives the type and the place of a scalar in the structure that is pointed to."""
        name = self.rng.choice([*self.shape.fields, *self.shape.members])
        if name in self.shape.fields:
            return self.shape.fields[name], node("place", f"$->{name}", struct)
        kind, length = self.shape.members[name]
        return kind, node("place", f"$->{name}[$]", struct, self.index(length))

    def place(self) -> tuple[str, Node] | None:
        """Gives the type and the place of a scalar in an aggregate, or behind a pointer."""
        varying = [v for v in self.readable(VECTORS, False) if not v.is_uniform]
        vectors = {v.name: (v.type[:-1], int(v.type[-1])) for v in varying}
        options: list[Collection[str]] = [self.arrays, vectors, self.cursors, *[self.pointers] * 2]
        if not any(options):
            return None

        chosen = self.rng.choice([option for option in options if option])
        if chosen is self.pointers:
            return self.member(self.pointer(0))
        name = self.rng.choice(list(chosen))
        if name in self.cursors:
            return self.cursors[name], node("place", f"(*{name})")
        kind, length = (self.arrays | vectors)[name]
        return kind, node("place", f"{name}[$]", self.index(length))

    def leaf(self, uniform: bool) -> Node:
        """Gives a scalar of any type."""
        draw = self.rng.random()
        if draw < 0.15 and not uniform and (found := self.place()):
            return node(found[0], "$", found[1])
        if draw > 0.96:
            return node("ulong", f"table_{self.shape.seed}[$]", self.index(TABLE_LENGTH, uniform))
        return self.rng.choice(self.readable([*SCALARS, "bool"], uniform)).read()

    def operand(self, kind: str, depth: int, uniform: bool) -> Node:
        if self.rng.random() < 0.3:
            return constant(kind, self.number(kind))
        return self.value(kind, depth, uniform)

    def value(self, kind: str, depth: int, uniform: bool = False) -> Node:
        """Gives an expression of exactly that type, which is uniform at least if asked to be."""
        uniform = uniform or self.rng.random() < self.shape.uniform_share / 8
        if kind == "bool":
            return self.condition(depth, uniform)
        if kind in VECTORS:
            return self.vector(kind, depth, uniform)
        if depth <= 0:
            return cast(kind, self.leaf(uniform))

        rng, bits = self.rng, BITS[kind]
        form = rng.choices(
            ["wrap", "bits", "shift", "convert", "select", "test", "divide", "builtin"],
            [10, 3, 4, 3, 2, 1, 0.1 if bits == 64 else 0.7, 1],
        )[0]
        if form == "convert":
            return cast(kind, self.value(self.shape.scalar(), depth, uniform))
        if form == "test":
            return cast(kind, self.condition(depth - 1, uniform))

        left = self.value(kind, depth - 1, uniform)
        right = self.operand(kind, rng.randrange(depth), uniform)
        if form == "wrap":
            return wrapping(kind, left, rng.choice("++--*^"), right)
        if form == "builtin":
            name = rng.choice(list(BUILTINS))
            operands = [left, right][: BUILTINS[name]]
            return node(kind, f"BUILTIN({kind}, {name}{', $' * len(operands)})", *operands)

        # An operation on a narrow type gives an int.
        narrow = f"({kind})" if bits < 32 else ""
        if form == "select":
            return node(kind, f"{narrow}($ ? $ : $)", self.condition(0, uniform), left, right)
        if form == "bits":
            return node(kind, f"{narrow}($ {rng.choice(['&', '|', '& ~', '| ~'])} $)", left, right)
        if form == "divide":
            # The least int or long has no quotient by -1, in which bit 1 is set.
            guard = "& ~2 | 1" if kind in ("int", "long") else "| 1"
            return node(kind, f"{narrow}($ {rng.choice('/%')} ($ {guard}))", left, right)
        if rng.random() < 0.6:
            return node(kind, f"{narrow}($ >> ($ & {bits - 1}))", left, right)
        return node(kind, f"({kind})(({unsigned(kind)})$ << ($ & {bits - 1}))", left, right)

    def vector(self, kind: str, depth: int, uniform: bool) -> Node:
        rng, element, signed = self.rng, kind[:-1], kind[1:]
        if depth <= 0:
            alike = self.readable([other for other in VECTORS if other[-1] == kind[-1]], uniform)
            if not alike or rng.random() < 0.15:
                elements = [self.operand(element, 0, uniform) for _ in range(int(kind[-1]))]
                return node(kind, f"({kind}){{{', '.join('$' * len(elements))}}}", *elements)
            source = rng.choice(alike).read()
            if source.kind == kind:
                return source
            operand = rng.choice(["$", f"AS({source.kind[1:]}, $)"])
            return node(kind, f"CONVERT({kind}, {operand})", source)

        left, right = self.vector(kind, depth - 1, uniform), self.vector(kind, 0, uniform)
        amount = f"($ & ({element}){BITS[element] - 1})"
        templates = [f"($ {operator} $)" for operator in "+-*^&|"] + [
            f"($ << {amount})",
            f"($ >> {amount})",
            f"AS({kind}, (AS({signed}, $) >> AS({signed}, {amount})))",
            f"AS({kind}, (AS({signed}, $) < AS({signed}, $)))",
        ]
        return node(kind, rng.choice(templates), left, right)

    def condition(self, depth: int, uniform: bool = False) -> Node:
        rng = self.rng
        uniform = uniform or rng.random() < self.shape.uniform_share
        draw, flags = rng.random(), self.readable(["bool"], uniform)
        if draw < 0.2 and depth > 0:
            operands = self.condition(depth - 1, uniform), self.condition(depth - 1, uniform)
            return node("bool", f"($ {rng.choice(['&&', '||', '!='])} $)", *operands)
        if draw < 0.35 and flags:
            return node("bool", rng.choice(["$", "(!$)"]), rng.choice(flags).read())

        kind = self.shape.scalar()
        left = self.value(kind, rng.randint(0, depth), uniform)
        if draw < 0.7:
            mask = rng.choice([1, 2, 3, 4, 6, 16, 64])
            return node("bool", f"(($ & {mask}) {rng.choice(['==', '!='])} 0)", left)
        operator = rng.choice(["<", "<=", ">", ">="])
        return node("bool", f"($ {operator} $)", left, self.value(kind, 0, uniform))
