# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Writes the statements of a function.

Every loop has a counter that only the loop itself changes, so every program ends. A work-item uses
only its own part of local and global memory, except between two barriers, where the whole group
does one thing that cannot race.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tree import Function, Node, block, node, statement
from values import VECTORS, Values, Variable, cast, wrapping

MAX_DEPTH = 4
MAX_REPEATS = 50  # A statement runs about this often at most, for each call of its function.
GROUP_ARGUMENTS = "lane, size, globals, locals"


@dataclass(frozen=True)
class Flow:
    """What is known of the control flow at some point."""

    # All the work-items of a group are here together. Only then may there be a barrier, or an
    # assignment to a uniform variable.
    is_converged: bool

    # The jumps that may be made from here. A part that diverges has none that leave it, so the
    # group is together again at its end.
    jumps: tuple[str, ...] = ()

    depth: int = 0
    repeats: int = 1

    def inside(self, is_uniform: bool, *jumps: str) -> "Flow":
        kept = self.jumps if is_uniform or not self.is_converged else ()
        return Flow(self.is_converged and is_uniform, kept + jumps, self.depth + 1, self.repeats)


@dataclass
class Helper:
    function: Function
    needs_convergence: bool
    calls_left: int  # Every call is inlined, so the time to build a program grows with them.


def assign(variable: Variable, value: Node) -> Node:
    result = statement(f"{variable.name} = $;", value)
    result.variable = variable.name
    return result


class Statements:
    def __init__(
        self, function: Function, values: Values, helpers: list[Helper], weights: dict[str, float]
    ) -> None:
        self.function, self.values, self.helpers, self.weights = function, values, helpers, weights
        self.rng = values.rng
        self.assignable: list[Variable] = []
        self.num_names = 0

    def new_name(self, prefix: str) -> str:
        self.num_names += 1
        return f"{prefix}{self.num_names}"

    def value(self, kind: str, uniform: bool = False) -> Node:
        return self.values.value(kind, self.rng.choice([0, 1, 1, 2, 2, 3]), uniform)

    def is_uniform(self) -> bool:
        return self.rng.random() < self.values.shape.uniform_share

    def sequence(self, flow: Flow, count: int) -> Node:
        """Gives about `count` statements, counting those within others."""
        simple: dict[str, Callable[[Flow], Node | None]] = {
            "assign": self.assignment,
            "hash": self.hash,
            "store": self.store,
            "point": self.point,
            "copy": self.copy,
            "jump": self.jump,
            "call": self.call,
            "share": self.share,
        }
        compound = {"if": self.branch, "loop": self.loop, "switch": self.switch, "goto": self.skip}

        statements = []
        while count > 0:
            kinds = [*simple, *(compound if count > 1 and flow.depth < MAX_DEPTH else [])]
            kind = self.rng.choices(kinds, [self.weights[kind] for kind in kinds])[0]
            inner = self.rng.randint(1, min(count - 1, 12)) if kind in compound else 0
            if made := compound[kind](flow, inner) if inner else simple[kind](flow):
                statements.append(made)
                count -= 1 + inner
        return block(statements)

    def assignment(self, flow: Flow) -> Node | None:
        target = self.rng.choice(self.assignable)
        if target.is_uniform and not flow.is_converged:
            return None

        # Many operations lose bits, so most assignments keep the old value in the new one.
        value = self.value(target.type, target.is_uniform)
        if target.type != "bool" and self.rng.random() < 0.6:
            value = wrapping(target.type, target.read(), self.rng.choice("+-^"), value)
        return assign(target, value)

    def hash(self, flow: Flow) -> Node:
        return statement("h = h * 5 + $;", cast("uint", self.value(self.values.shape.scalar())))

    def store(self, flow: Flow) -> Node | None:
        found = self.values.place()
        return found and statement(
            f"$ {self.rng.choice(['=', '^='])} $;", found[1], self.value(found[0])
        )

    def point(self, flow: Flow) -> Node | None:
        values, rng = self.values, self.rng
        if not values.pointers:
            return None
        if values.cursors and rng.random() < 0.4:
            name, kind = rng.choice(list(values.cursors.items()))
            length = values.shape.members["a"][1]
            targets = [node("place", "&$->a[$]", values.pointer(0), values.index(length))]
            for array, (element, length) in values.arrays.items():
                if element == kind:
                    targets.append(node("place", f"&{array}[$]", values.index(length)))
            for variable in self.assignable[:4]:
                if variable.type == kind and not variable.is_uniform:
                    targets.append(node("place", f"&{variable.name}"))
            return statement(f"if ($) {name} = $;", values.condition(0), rng.choice(targets))
        if values.pointer_arrays and rng.random() < 0.4:
            name = rng.choice(values.pointer_arrays)
            return statement(f"{name}[$] = $;", values.index(2), values.pointer())
        return statement(f"{rng.choice(values.pointers)} = $;", values.pointer(2))

    def copy(self, flow: Flow) -> Node | None:
        if not self.values.pointers:
            return None
        template = self.rng.choice(["*$ = *$;", "$->u = $->u;", "h += $ == $;"])
        return statement(template, self.values.pointer(0), self.values.pointer(0))

    def jump(self, flow: Flow) -> Node | None:
        if not flow.jumps:
            return None

        jump, uniform = self.rng.choice(flow.jumps), flow.is_converged
        condition = self.values.condition(1, uniform)

        # A return hides most of the function's values, so few work-items should take it.
        if jump.startswith("return"):
            template = f"($ && ($ + {'u' if uniform else 'x'}) % {4 * flow.repeats + 3} == 1)"
            condition = node("bool", template, condition, self.values.value("uint", 0, uniform))
        addend = self.values.value("uint", 0)
        return statement(f"if ($) {{\nh += $;\n{jump};\n}}", condition, addend)

    def call(self, flow: Flow) -> Node | None:
        helpers = [
            helper
            for helper in self.helpers
            if helper.calls_left and (flow.is_converged or not helper.needs_convergence)
        ]
        if not helpers or flow.repeats > MAX_REPEATS // 4:
            return None

        helper = self.rng.choice(helpers)
        helper.calls_left -= 1
        arguments = [self.value("uint"), self.value("uint", uniform=True)]
        if self.values.pointers:
            arguments += [self.values.pointer(), self.values.pointer()]

        # The call is the whole right side, as it may change what another operand would read.
        target = self.rng.choice(
            [v.name for v in self.assignable if v.type not in VECTORS and not v.is_uniform] + ["x"]
        )
        call = f"{helper.function.name}({'$, ' * len(arguments)}{GROUP_ARGUMENTS})"
        return statement(f"{target} = {call};", *arguments)

    def share(self, flow: Flow) -> Node | None:
        """The group reads, writes or updates the structures of other work-items."""
        values, rng = self.values, self.rng
        if not flow.is_converged or not values.pointers:
            return None

        # Operands are computed before the barrier, because they may read the shared memory.
        self.function.declarations |= {"other": "uint other;", "datum": "uint datum;"}
        memory = rng.choice(["locals", "locals", "globals"])
        other, action = node("place", "$", self.value("uint")), rng.randrange(3)
        name, (_, length) = rng.choice(list(values.shape.members.items()))
        if action == 0:
            access = f"h = h * 3 + (uint){memory}[other].{name}[datum % {length}];"
        elif action == 1:
            # With the same distance for all, no two work-items write to one structure.
            other = node("place", "(lane + $ % size)", self.value("uint", uniform=True))
            access = f"{memory}[other].{name}[h % {length}] = datum;"
        else:
            access = f"ATOMIC_{rng.choice(['ADD', 'XOR'])}(&{memory}[other].u.words[1], datum);"
        template = f"other = $ % size;\ndatum = $;\nBARRIER();\n{access}\nBARRIER();"
        return statement(template, other, self.value("uint"))

    def branch(self, flow: Flow, count: int) -> Node:
        uniform = self.is_uniform()
        condition, inside = self.values.condition(1, uniform), flow.inside(uniform)
        if count == 1 or self.rng.random() < 0.5:
            return node("if", "if ($) {\n$}\n", condition, self.sequence(inside, count))
        first = self.rng.randrange(1, count)
        arms = self.sequence(inside, first), self.sequence(inside, count - first)
        return node("if", "if ($) {\n$} else {\n$}\n", condition, *arms)

    def loop(self, flow: Flow, count: int) -> Node | None:
        rng, uniform = self.rng, self.is_uniform()
        most = rng.choice([2, 3, 3, 4, 7])
        if flow.repeats * most > MAX_REPEATS:
            return None

        i = self.new_name("i")
        counter = Variable(i, rng.choice(["uint", "uint", self.values.shape.scalar()]), uniform)
        self.function.declarations[i] = f"{counter.type} {i} = 0;"
        bound = node("place", f"$ % {most + 1}", self.values.value("uint", 1, uniform))
        condition = self.values.condition(1, uniform)

        # The bound may be uniform although work-items leave the loop at different times.
        inside = flow.inside(uniform and rng.random() < 0.7, "break", "continue")
        self.values.variables.append(counter)
        body = self.sequence(replace(inside, repeats=flow.repeats * most), count)
        self.values.variables.remove(counter)

        forms = [
            statement(f"for ({i} = 0; {i} < {most}; {i}++) {{\n$}}", body),
            statement(f"for ({i} = 0; {i} < $; {i}++) {{\n$}}", bound, body),
            statement(f"for ({i} = $; {i} > 0; {i}--) {{\n$}}", bound, body),
            statement(f"{i} = 0;\nwhile ($ && {i}++ < {most}) {{\n$}}", condition, body),
            statement(f"{i} = 0;\ndo {{\n$}} while (++{i} < {most} && $);", body, condition),
            statement(f"for ({i} = 0;;) {{\nif ({i}++ >= $) break;\n$}}", bound, body),
        ]
        return block([rng.choice(forms), statement(f"h ^= {i};")][: rng.randint(1, 2)])

    def switch(self, flow: Flow, count: int) -> Node:
        rng, uniform = self.rng, self.is_uniform()
        num_cases = rng.randint(2, min(count + 1, 6))
        modulus = num_cases + rng.choice([0, 1, 5])
        labels = [f"case {number}" for number in rng.sample(range(modulus), num_cases)]
        if rng.random() < 0.6:
            labels[rng.randrange(num_cases)] = "default"

        selector = self.values.value(rng.choice(["uint", "uint", "uchar", "ulong"]), 1, uniform)
        inside = flow.inside(uniform, "break")
        arms = [self.sequence(inside, max(1, count // num_cases)) for _ in labels]
        cases = "".join(f"{label}:;\n$" + "break;\n" * (rng.random() < 0.7) for label in labels)
        return statement(f"switch ($ % {modulus}) {{\n{cases}}}", selector, *arms)

    def skip(self, flow: Flow, count: int) -> Node:
        """Gives statements that may be left with a goto, from however deep within them."""
        label = self.new_name("end")
        inside = flow.inside(self.is_uniform(), f"goto {label}")
        first = self.jump(replace(inside, jumps=(f"goto {label}",)))
        assert first
        return statement(f"$${label}:;", first, self.sequence(inside, count))
