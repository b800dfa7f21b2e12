"""VRML 2 text as a tree of nodes.

VTK's importer needs a render window, loses the textures and accepts a truncated file.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError

MOST_NODES = 100_000
MOST_DEPTH = 100

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rb"(" + _STRING + rb")|#[^\r\n]*", re.S)
# A whole run of numbers is one token, so that a million coordinates cost one step here.
_TOKEN = re.compile(
    rb"[\s,]*+(?:(?P<numbers>(?:[-+.\d][-+.\da-fA-FxX]*+[\s,]*+)++)"
    rb"|(?P<string>" + _STRING + rb')|(?P<word>[{}\[\]]|[^\s,{}\[\]"]+)|(?P<end>\Z))',
    re.S,
)
_CUT_SHORT = "it is cut short, or a bracket or quote is not closed"


@dataclass(eq=False)
class Node:
    """Each field is a list of nodes, strings, truth values and unparsed runs of numbers."""

    kind: str
    fields: dict[str, list[Any]] = field(default_factory=dict)

    def children(self, name: str) -> list["Node"]:
        return [value for value in self.fields.get(name, []) if isinstance(value, Node)]

    def child(self, name: str) -> "Node":
        """An empty node where there is none, so that lookups can be chained."""
        return next(iter(self.children(name)), Node(""))

    def strings(self, name: str) -> list[str]:
        return [value for value in self.fields.get(name, []) if isinstance(value, str)]

    def is_off(self, name: str) -> bool:
        return self.fields.get(name) == [False]

    def numbers(self, name: str, width: int = 1) -> Array:
        """(n, width)"""
        runs = (value for value in self.fields.get(name, []) if isinstance(value, bytes))
        try:
            text = b" ".join(runs).replace(b",", b" ").strip()
            return np.fromstring(text, sep=" ").reshape(-1, width)
        except ValueError as error:
            raise MalformedError(f"the {name} of a {self.kind} is not rows of numbers") from error


def parse_nodes(text: bytes) -> Node:
    """The file as a group of its top-level nodes."""
    parser = _Parser(_COMMENT.sub(lambda found: found[1] or b" ", text))
    nodes = []
    while parser.peek()[0] != "end":
        nodes.append(parser.value(0))
    return Node("Group", {"children": nodes})


class _Parser:
    def __init__(self, text: bytes) -> None:
        self._text, self._at, self._steps = text, 0, 0
        self._defined: dict[bytes, Node] = {}

    def peek(self) -> tuple[str, bytes, int]:
        """The next token's kind and text, and where it ends."""
        if (token := _TOKEN.match(self._text, self._at)) is None:
            raise MalformedError(_CUT_SHORT)
        kind = token.lastgroup or "end"
        return kind, token[kind], token.end()

    def value(self, depth: int) -> Any:
        if depth > MOST_DEPTH:
            raise MalformedError(f"its nodes are nested more than {MOST_DEPTH} deep")
        kind, token = self._take()
        if kind == "numbers":
            return token
        if kind == "string":
            return token[1:-1].replace(b"\\\\", b"\\").decode(errors="replace")
        if token in (b"TRUE", b"FALSE"):
            return token == b"TRUE"
        if token == b"NULL" or self._skip_statement(token):
            return None
        if token == b"USE":
            if (name := self._take()[1]) not in self._defined:
                raise MalformedError(f"it uses {_shown(name)}, which it does not define")
            return self._defined[name]
        if token != b"DEF":
            return self._node(token, depth)
        name = self._take()[1]
        self._defined[name] = self._node(self._take()[1], depth)
        return self._defined[name]

    def _take(self) -> tuple[str, bytes]:
        kind, token, self._at = self.peek()
        self._steps += 1
        if kind == "end":
            raise MalformedError(_CUT_SHORT)
        if self._steps > 20 * MOST_NODES:
            raise MalformedError(f"it has more than the limit of {MOST_NODES:,} nodes")
        return kind, token

    def _node(self, kind: bytes, depth: int) -> Node:
        if self._take()[1] != b"{":
            raise MalformedError(f"it is damaged: {_shown(kind)} stands where a node should")
        node = Node(kind.decode(errors="replace"))
        while (name := self._take()[1]) != b"}":
            if not self._skip_statement(name):
                node.fields[name.decode(errors="replace")] = self._field(depth + 1)
        return node

    def _field(self, depth: int) -> list[Any]:
        if self.peek()[1] != b"[":
            return [self.value(depth)]
        self._take()
        values = []
        while self.peek()[1] != b"]":
            values.append(self.value(depth))
        self._take()
        return values

    def _skip_statement(self, word: bytes) -> bool:
        """Prototypes and routes make a scene move, and hold no scan."""
        if word not in (b"ROUTE", b"PROTO", b"EXTERNPROTO"):
            return False
        for _ in range(3):  # a name, an interface and a body; or a source, TO and a target
            self._skip_item()
        return True

    def _skip_item(self) -> None:
        depth = 0
        while True:
            token = self._take()[1]
            depth += (token in (b"[", b"{")) - (token in (b"]", b"}"))
            if depth <= 0:
                return


def _shown(word: bytes) -> str:
    return repr(word[:40].decode(errors="replace"))
