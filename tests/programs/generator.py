# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Makes a whole program from a seed."""

import random

from statements import GROUP_ARGUMENTS, Flow, Helper, Statements, assign
from tree import Function, Node, Program, block, node, statement
from values import (
    BITS,
    SCALARS,
    TABLE_LENGTH,
    UNION,
    VECTORS,
    Shape,
    Values,
    Variable,
    cast,
    constant,
    wrapping,
)

GROUP_SIZE = 72  # This is a whole wave and a part of one, whatever their size.
LARGEST_GROUP = 1024  # A kernel for such groups has 64 vector registers before GFX10.

# Each size of program has a share, and ranges for its live values and for its statements.
SIZES = [
    (58, (2, 10), (5, 16)),
    (26, (10, 40), (12, 30)),
    (11, (40, 100), (20, 40)),
    (5, (100, 200), (20, 50)),
]

# A program scales each of these at random, and so stresses a few kinds of statement.
WEIGHTS = {
    "assign": 8, "hash": 2, "store": 3, "point": 2, "copy": 1, "jump": 5, "call": 4, "share": 5,
    "if": 3, "loop": 3, "switch": 1, "goto": 0.7,
}  # fmt: skip


def choose_shape(rng: random.Random, seed: int) -> Shape:
    types = rng.choices(SCALARS, k=rng.randint(2, 10)) + ["uint"] * rng.randint(1, 3)
    if rng.random() < 0.35:
        types += rng.choices(VECTORS, k=3)

    members = {f"u.{name}": array for name, array in UNION.items()}
    members["a"] = rng.choice(SCALARS), rng.randint(2, 4)
    fields = {f"f{i}": rng.choice(SCALARS) for i in range(rng.randint(1, 3))}
    return Shape(rng, seed, types, members, fields, rng.choice([0.1, 0.2, 0.3, 0.4, 0.7]))


def hash_into_h(value: Node) -> Node:
    if value.kind in VECTORS:
        kind, length = value.kind[:-1], int(value.kind[-1])
        result = block([hash_into_h(node(kind, f"{value}[{i}]")) for i in range(length)])
    else:
        term = "FOLD($)" if BITS.get(value.kind) == 64 else "$"
        result = statement(f"h = h * 9 + {term};", value)
    result.variable = value.variable
    return result


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.seed, self.struct = seed, f"S_{seed}"
        self.shape = choose_shape(rng, seed)
        self.has_pointers = rng.random() < 0.6
        self.weights = {kind: weight * rng.uniform(0.2, 2) for kind, weight in WEIGHTS.items()}
        self.helpers: list[Helper] = []
        self.group = f"uint lane, uint size, {self.struct} *globals, {self.struct} *locals"

    def definitions(self) -> dict[str, str]:
        shape, table = self.shape, f"table_{self.seed}"
        union = " ".join(f"{kind} {name}[{length}];" for name, (kind, length) in UNION.items())
        members = [f"{kind} {name};" for name, kind in shape.fields.items()]
        members += ["{} a[{}];".format(*shape.members["a"]), f"union {{ {union} }} u;"]
        self.rng.shuffle(members)
        numbers = ", ".join(f"{Values(shape).number('ulong')}ul" for _ in range(TABLE_LENGTH))
        return {
            self.struct: "\n".join(["typedef struct {", *members, f"}} {self.struct};"]),
            table: f"CONSTANT ulong {table}[] = {{{numbers}}};",
        }

    def struct_functions(self) -> list[Function]:
        """One makes a structure from a number, and the other a number from a structure."""
        element, length = self.shape.members["a"]
        scalars = {f"s.{name}": kind for name, kind in self.shape.fields.items()}
        scalars |= {f"s.a[{i}]": element for i in range(length)} | {"s.u.all[0]": "ulong"}

        fill = [statement(f"{name} = $;", self.draw(kind, "x")) for name, kind in scalars.items()]
        add = [hash_into_h(node(kind, name)) for name, kind in scalars.items()]
        empty = {"s": f"{self.struct} s = {{0}};"}
        return [
            Function(f"make_{self.seed}", self.struct, "uint x", empty, block(fill), "s"),
            Function(
                f"sum_{self.seed}", "uint", f"{self.struct} s", {"h": "uint h = 0;"}, block(add)
            ),
        ]

    def draw(self, kind: str, state: str) -> Node:
        """Gives a value that the compiler cannot compute again from another, so must keep."""
        if kind in VECTORS:
            # The elements of a list are computed in no fixed order, so none may change the state.
            factors = [self.rng.getrandbits(32) for _ in range(int(kind[-1]))]
            elements = [f"({kind[:-1]})({state} * {factor}u >> 3)" for factor in factors]
            return node(kind, f"({kind}){{{', '.join(elements)}}}")
        step = f"NEXT({state}, {self.rng.getrandbits(32) | 1}u)"
        if kind == "bool":
            return node(kind, f"({step} > 0x7fffffff)")
        if BITS[kind] == 64:
            step = f"({step} * {self.rng.getrandbits(64)}ul)"
        return node(kind, f"({kind}){step}")

    def add_memory(self, function: Function, values: Values) -> tuple[list[Node], list[Node]]:
        """Declares aggregates and pointers. Gives the statements that fill and that hash them."""
        rng, struct, declarations = self.rng, self.struct, function.declarations
        element = self.shape.members["a"][0]
        first, last = [], []

        for name in ["array", "list"][: rng.choice([0, 0, 1, 1, 2])]:
            kind, length = rng.choice([element, *SCALARS[::2]]), rng.choice([2, 3, 4, 5, 8, 40])
            values.arrays[name] = kind, length
            declarations[name] = f"{kind} {name}[{length}] = {{0}};"
            each = f"for (uint i = 0; i < {length}; i++) {{\n$}}"
            first += [statement(each, statement(f"{name}[i] = $;", self.draw(kind, "x")))]
            last += [statement(each, hash_into_h(node(kind, f"{name}[i]")))]

        if self.has_pointers:
            values.pointers = ["p", "q"]
            values.structs = ["s", "t"][: rng.choice([0, 1, 1, 1, 2])]
            for name in values.structs:
                declarations[name] = f"{struct} {name} = {{0}};"
                first += [statement(f"{name} = make_{self.seed}(x + {rng.randrange(99)});")]
                last += [hash_into_h(node("uint", f"sum_{self.seed}({name})"))]
            if rng.random() < 0.3:
                values.pointer_arrays = ["both"]
                declarations["both"] = f"{struct} *both[] = {{p, q}};"
            if rng.random() < 0.4:
                values.cursors = {"cursor": element}
                declarations["cursor"] = f"{element} *cursor = p->a;"
        return first, last

    def stir(self, variables: list[Variable], target: Variable) -> Node:
        """Changes a variable, so that it is carried round the loop that this is in."""
        sources = [v for v in variables if v.is_uniform or not target.is_uniform]
        source = self.rng.choice(sources)
        if target.type in (*VECTORS, "bool") or source.type in VECTORS or source == target:
            return block([])
        value = cast(target.type, source.read())
        return assign(target, wrapping(target.type, target.read(), self.rng.choice("+^"), value))

    def add_function(self, name: str, num_values: int, num_statements: int) -> Function:
        """In each function `x` differs between work-items, `u` is uniform and `h` is the result."""
        rng, shape = self.rng, self.shape
        pointers = f"{self.struct} *p, {self.struct} *q, " * self.has_pointers
        kind = shape.scalar() if name != "main" else "uint"
        function = Function(f"{name}_{self.seed}", kind, f"uint x, uint u, {pointers}{self.group}")
        function.declarations["h"] = "uint h = 1;"

        uniform_share = rng.choice([0.1, shape.uniform_share])
        variables = [
            Variable(f"v{i}", rng.choice([*shape.types, "bool"]), rng.random() < uniform_share)
            for i in range(num_values)
        ]
        for v in variables:
            zero = constant(v.type, 0) if v.type in VECTORS else 0
            function.declarations[v.name] = f"{v.type} {v.name} = {zero};"
        given = [Variable("x", "uint"), Variable("u", "uint", True), Variable("lane", "uint")]
        for other in "u1", "u2":
            function.declarations[other] = f"const uint {other} = u * {rng.getrandbits(32)}u >> 4;"
            given.append(Variable(other, "uint", True))
        values = Values(shape, variables + given)
        first, last = self.add_memory(function, values)
        first += [assign(v, self.draw(v.type, "u" if v.is_uniform else "x")) for v in variables]
        last += [hash_into_h(v.read()) for v in variables]

        writer = Statements(function, values, self.helpers, self.weights)
        writer.assignable = variables
        is_converged = rng.random() < (0.7 if name == "main" else 0.3)
        returning = Flow(False, ("return h + x",))

        # The loop keeps every variable live through all the statements.
        repeats = 3 if name == "main" and (num_values > 10 or rng.random() < 0.3) else 1
        flow = Flow(is_converged, returning.jumps, repeats=repeats)
        middle = writer.sequence(flow, num_statements - num_statements // 5)
        if repeats > 1:
            stirs = block([self.stir(variables, v) for v in variables])
            bound = node("uint", "u" if is_converged else rng.choice("ux"))
            header = "for (uint round = 0; round < 2 + ($ & 1); round++)"
            middle = statement(f"{header} {{\n$}}", bound, block([middle, stirs]))
        tail = writer.sequence(returning, num_statements // 5)

        function.body = block([block(first), middle, tail, block(last)])
        self.helpers.append(Helper(function, is_converged, rng.choice([1, 1, 2])))
        return function

    def entry(self) -> Function:
        name, make, add = (f"{name}_{self.seed}" for name in ("program", "make", "sum"))
        x = f"(id + {self.rng.randrange(999)}) * 2654435761u >> 3"
        u = f"(group + {self.rng.randrange(999)}) * 2246822519u >> 5"
        pointers = "g, l, " * self.has_pointers
        declarations = {
            "g": f"{self.struct} *g = globals + lane;\n*g = {make}(id);",
            "l": f"{self.struct} *l = locals + lane;\n*l = {make}(~id);",
            "h": f"uint h = main_{self.seed}({x}, {u}, {pointers}{GROUP_ARGUMENTS});",
        }
        sums = [hash_into_h(node("uint", f"{add}(*{p})")) for p in "gl" if self.has_pointers]
        parameters = f"uint id, uint group, {self.group}"
        return Function(name, "uint", parameters, declarations, block(sums))


def generate(seed: int) -> Program:
    generator = Generator(seed)
    rng = generator.rng
    _, values, statements = rng.choices(SIZES, [size[0] for size in SIZES])[0]
    num_values = rng.randint(*values)

    functions = generator.struct_functions()
    for i in range(rng.choice([0, 0, 1, 1, 2])):
        functions.append(generator.add_function(f"helper{i}", rng.randint(1, 4), rng.randint(2, 7)))
    functions.append(generator.add_function("main", num_values, rng.randint(*statements)))
    functions.append(generator.entry())

    group_limit = LARGEST_GROUP if num_values > 20 and rng.random() < 0.6 else GROUP_SIZE
    return Program(seed, group_limit, generator.definitions(), functions)
