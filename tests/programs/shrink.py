# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Makes failing programs smaller, by edits that keep them valid. tree.Node says why they do."""

import re
from collections.abc import Callable, Iterator

from tree import Node, Parts, Program
from values import BITS, VECTORS, constant

# An edit gives new parts to some nodes.
Edit = list[tuple[Node, Parts]]

TYPES = {*BITS, *VECTORS, "bool"}
STATEMENTS = {"block", "statement", "if"}


def removal(node: Node) -> Edit:
    if node.kind in STATEMENTS:
        return [(node, [])]
    return [(node, constant(node.kind, 1).parts)] if node.kind in TYPES else []


def variable_removals(body: Node) -> list[Edit]:
    """A variable is mentioned all over its function, and goes only if all of that does."""
    edits: dict[str, Edit] = {}
    for node in body.walk():
        if node.variable.startswith("v"):
            edits.setdefault(node.variable, []).extend(removal(node))
    return list(edits.values())


def replacements(node: Node) -> Iterator[Node]:
    """Gives the children that can stand in the node's place."""
    for child in node.children():
        if node.kind == "if" and child.kind == "block":
            yield child
        elif node.kind == "statement" and child.kind == "block":
            # Out of its loop or its label's reach, a jump would go somewhere else.
            if not re.search("break|continue|goto", str(child)):
                yield child
        elif node.kind in (*TYPES, "pointer"):
            yield from (inner for inner in child.walk() if inner.kind == node.kind)


class Shrinker:
    def __init__(self, programs: list[Program], still_fails: Callable[[], bool], tries: int):
        self.programs, self.still_fails, self.tries_left = programs, still_fails, tries
        self.bodies = [function.body for program in programs for function in program.functions]
        self.text = self.render()
        self.tried = {self.text}

    def render(self) -> str:
        return "".join(map(str, self.programs))

    def attempt(self, edit: Edit) -> bool:
        """Keeps the edit if the programs still fail with it."""
        if not self.tries_left:
            return False
        before = [(node, node.parts) for node, _ in edit]
        for node, parts in edit:
            node.parts = parts

        text = self.render()
        if text == self.text:
            return True
        if text not in self.tried:
            self.tried.add(text)
            self.tries_left -= 1
            if self.still_fails():
                self.text = text
                return True

        for node, parts in before:
            node.parts = parts
        return False

    def attempt_many(self, edits: list[Edit]) -> None:
        """Keeps as many as it can, with few tries if most of them can be kept."""
        if edits and not self.attempt([change for edit in edits for change in edit]):
            half = len(edits) // 2
            if half:
                self.attempt_many(edits[:half])
                self.attempt_many(edits[half:])

    def remove(self, kinds: set[str], least: int) -> None:
        """Tries nodes of those kinds and of at least that many characters, outer ones first."""
        level = self.bodies
        while level and self.tries_left:
            large = [node for node in level if node.kind in kinds and len(str(node)) >= least]
            self.attempt_many([removal(node) for node in large])
            level = [child for node in level for child in node.children()]

    def hoist(self, kinds: set[str]) -> None:
        for body in self.bodies:
            for node in body.walk():
                if node.kind in kinds:
                    any(self.attempt([(node, child.parts)]) for child in replacements(node))

    def shrink(self) -> None:
        """The steps that gain most for a try come first, as the tries may run out."""
        previous = ""
        while self.text != previous and self.tries_left:
            previous = self.text
            self.remove(STATEMENTS, 150)
            for body in self.bodies:
                self.attempt_many(variable_removals(body))
            self.remove(STATEMENTS, 1)
            self.hoist(STATEMENTS)
            self.remove(TYPES, 12)
            self.hoist({*TYPES, "pointer"})
