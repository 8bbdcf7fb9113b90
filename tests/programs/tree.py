# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""The form of a generated program, which the generator builds and the shrinker edits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

Parts = list["str | Node"]


@dataclass(eq=False)
class Node:
    """A piece of source text, with the pieces that it is made of.

    The kind of an expression is its type. The other kinds are "block", "statement", "if",
    "pointer", and "place" for what must stay, such as an index or the left side of an assignment.

    Whatever keeps an operation defined, such as the mask of an index or the bound of a loop, is in
    the text of the operation and not in a child. So a program stays valid when a statement is
    removed, or when an expression gives way to a constant or to one of its own operands.
    """

    kind: str
    parts: Parts
    variable: str = ""  # The variable that this reads, or that this statement assigns to.

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children():
            yield from child.walk()


def node(kind: str, template: str, *children: Node) -> Node:
    """Each $ in the template stands for the next child."""
    first, *texts = template.split("$")
    parts: Parts = [first]
    for child, text in zip(children, texts, strict=True):
        parts += [child, text]
    return Node(kind, parts)


def statement(template: str, *children: Node) -> Node:
    return node("statement", template + "\n", *children)


def block(statements: list[Node]) -> Node:
    return Node("block", list(statements))


def with_what_it_uses(text: str, definitions: dict[str, str]) -> str:
    """Puts the definitions that the text needs in front of it. Each may use earlier ones."""
    words = set(re.findall(r"\w+", text))
    for name, definition in reversed(definitions.items()):
        if name in words:
            words.update(re.findall(r"\w+", definition))
            text = f"{definition}\n{text}"
    return text


def indent(text: str) -> str:
    lines, depth = [], 0
    for line in text.splitlines():
        depth -= line.startswith("}")
        lines.append("   " * (depth - line.startswith(("case ", "default:"))) + line)
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"


@dataclass
class Function:
    name: str
    type: str
    parameters: str
    declarations: dict[str, str] = field(default_factory=dict)
    body: Node = field(default_factory=lambda: block([]))
    result: str = "h"

    def __str__(self) -> str:
        inside = with_what_it_uses(f"{self.body}return {self.result};", self.declarations)
        return f"\n{self.type}\n{self.name}({self.parameters})\n{{\n{inside}\n}}"


@dataclass
class Program:
    """Source that is both C and OpenCL C, given the macros of host.h or of device.h.

    Its names end in the seed, so that several programs can share a file. The last function is
    `program_SEED`, and the structure that each work-item has in shared memory is `S_SEED`.
    """

    seed: int
    group_limit: int  # The size of group to compile for. A larger one leaves fewer registers.
    definitions: dict[str, str]
    functions: list[Function]

    def __str__(self) -> str:
        *helpers, entry = self.functions
        definitions = self.definitions | {helper.name: str(helper) for helper in helpers}
        return indent(with_what_it_uses(str(entry), definitions))
