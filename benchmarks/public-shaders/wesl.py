"""Links one entry point and all that it uses into plain WGSL.

Bevy puts `@if` on blocks of declarations, which npm's `wesl` cannot parse.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

ModulePath = tuple[str, ...]

TOKEN = re.compile(r"((?:\s|//.*|/\*[\s\S]*?\*/)*+)(@?\w+(?:::\w+)*|::|\S)")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
ENDS_WITH_BLOCK = {"{", "fn", "struct", "if", "for", "while", "loop", "switch", "case", "default", "continuing"}
DECLARES = {"fn", "struct", "var", "const", "override", "alias"}


class AssemblyError(Exception):
    """A shader cannot be turned into plain WGSL."""


@dataclass
class Token:
    """A word or sign, with the space and comments before it. A bracket holds its contents and its closer."""

    space: str
    text: str
    inner: list["Token"] = field(default_factory=list)


def parse(source: str) -> list[Token]:
    stack = [Token("", "")]
    position = 0
    while match := TOKEN.match(source, position):
        position = match.end()
        token = Token(match[1], match[2])
        stack[-1].inner.append(token)
        if token.text in CLOSERS:
            stack.append(token)
        elif token.text == CLOSERS.get(stack[-1].text):
            stack.pop()
    return stack[0].inner


def show(tokens: list[Token]) -> str:
    return "".join(token.space + token.text + show(token.inner) for token in tokens)


def skip_attributes(tokens: list[Token], at: int) -> int:
    while tokens[at].text.startswith("@"):
        at += 2 if tokens[at + 1].text == "(" else 1
    return at


def statement_end(tokens: list[Token], start: int) -> int:
    start = skip_attributes(tokens, start)
    last = "{" if tokens[start].text in ENDS_WITH_BLOCK else ";"
    for at in range(start, len(tokens)):
        if tokens[at].text == last and not (at + 1 < len(tokens) and tokens[at + 1].text == "else"):
            return at + 1
    raise AssemblyError(f"`{tokens[start].text}` has no end")


def element_end(tokens: list[Token], start: int) -> int:
    """Finds the end of a member or a parameter."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += {"<": 1, ">": -1}.get(tokens[at].text, 0)
        if tokens[at].text == "," and depth == 0:
            return at + 1
    return len(tokens) - 1


def holds(condition: Token, flags: Container[str]) -> bool:
    text = re.sub(r"\w+", lambda name: str(name[0] == "true" or name[0] in flags), show([condition]))
    if not re.fullmatch(r"(True|False|&&|\|\||[!()\s])+", text):
        raise AssemblyError(f"unknown condition {show([condition])}")
    return bool(eval(text.strip().replace("&&", " and ").replace("||", " or ").replace("!", " not ")))


def select(tokens: list[Token], flags: Container[str], is_list: bool = False) -> list[Token]:
    """Applies `@if`, `@elif` and `@else`."""
    kept: list[Token] = []
    at, taken = 0, False
    while at < len(tokens):
        token = tokens[at]
        if token.text not in ("@if", "@elif", "@else"):
            has_list = token.text == "(" or (at >= 2 and tokens[at - 2].text == "struct")
            kept.append(Token(token.space, token.text, select(token.inner, flags, has_list)))
            at += 1
            continue
        start = at + (1 if token.text == "@else" else 2)
        end = (element_end if is_list else statement_end)(tokens, start)
        taken = taken and token.text != "@if"
        if not taken and (token.text == "@else" or holds(tokens[at + 1], flags)):
            taken = True
            # A conditional block opens no scope.
            body = tokens[start].inner[:-1] if tokens[start].text == "{" else tokens[start:end]
            kept += select(body, flags, is_list)
        at = end
    return kept


def imports(tokens: list[Token], prefix: ModulePath = ()) -> Iterator[tuple[str, ModulePath]]:
    """Yields each name that an import brings in, with its path."""
    path, alias = prefix, None
    for before, token in zip([None, *tokens], tokens):
        if token.text == "{":
            yield from imports(token.inner, path)
            path = prefix
        elif token.text in ",;}":
            if path != prefix:
                yield alias or path[-1], path
            path, alias = prefix, None
        elif before and before.text == "as":
            alias = token.text
        elif token.text not in ("as", "::"):
            path += tuple(token.text.split("::"))


def references(tokens: list[Token], in_struct: bool = False) -> Iterator[Token]:
    """Yields the words that may name a declaration. A local that hides one is renamed with it."""
    texts = ["", "", *(token.text for token in tokens), ""]
    for token, second_last, last, following in zip(tokens, texts, texts[1:], texts[3:]):
        if last in ("@builtin", "@interpolate", "@diagnostic"):
            continue
        is_member = last == "." or (in_struct and following == ":")
        if not is_member and (token.text[0].isalpha() or token.text[0] == "_"):
            yield token
        yield from references(token.inner, second_last == "struct")


class Module:
    def __init__(self, path: ModulePath, source: str, flags: Container[str]) -> None:
        self.path = path
        self.imports: dict[str, ModulePath] = {}
        self.directives: list[str] = []
        self.declarations: dict[str, list[Token]] = {}
        self.entry_points: dict[str, list[Token]] = {}
        tokens = select(parse(source), flags)
        while tokens:
            end = statement_end(tokens, 0)
            item, tokens = tokens[:end], tokens[end:]
            if tokens:
                # A comment on the item's last line goes with it.
                comment, _, tokens[0].space = tokens[0].space.partition("\n")
                item[-1].inner.append(Token(comment, " "))
            self.add(item)

    def add(self, item: list[Token]) -> None:
        keyword, *rest = (token.text for token in item[skip_attributes(item, 0) :])
        if keyword == "import":
            self.imports.update(imports(item[1:]))
        elif keyword in ("enable", "requires", "diagnostic"):
            self.directives.append(keyword + show(item[1:-1]) + ";")
        elif keyword in DECLARES:
            name = rest[rest.index(">") + 1] if rest[0] == "<" else rest[0]
            is_entry = any(token.text == "@compute" for token in item)
            (self.entry_points if is_entry else self.declarations)[name] = item
        elif keyword not in (";", "const_assert"):
            raise AssemblyError(f"unknown declaration `{keyword}` in {'::'.join(self.path)}")

    def resolve(self, name: str) -> ModulePath | None:
        if name in self.declarations:
            return (*self.path, name)
        first, *rest = name.split("::")
        if first not in self.imports and not rest:
            return None
        path = (*self.imports.get(first, (first,)), *rest)
        if path[0] == "package":
            return (self.path[0], *path[1:])
        ups = path.count("super")
        return (*self.path[:-ups], *path[ups:]) if ups else path


def link(root: Module, entry_point: str, load: Callable[[ModulePath], Module | None]) -> str:
    if entry_point not in root.entry_points:
        raise AssemblyError("the configuration leaves this entry point out")
    modules: dict[ModulePath, Module] = {}
    visited: set[ModulePath] = set()
    uses: list[tuple[Token, ModulePath]] = []
    meanings: defaultdict[str, set[ModulePath | None]] = defaultdict(set)

    def visit(module: Module, name: str, item: list[Token]) -> None:
        modules[module.path] = module
        visited.add((*module.path, name))
        for token in references(item):
            path = module.resolve(token.text)
            owner = path and (root if path[:-1] == root.path else load(path[:-1]))
            if not path or not owner or path[-1] not in owner.declarations:
                meanings[token.text].add(None)
                continue
            meanings[token.text].add(path)
            uses.append((token, path))
            if path not in visited:
                visit(owner, path[-1], owner.declarations[path[-1]])

    visit(root, entry_point, root.entry_points[entry_point])
    for token, path in uses:
        # Only a name that is ambiguous gets its module as a prefix.
        token.text = path[-1] if meanings[path[-1]] == {path} else "_".join(path[1:] or path)
    directives = sorted({directive for module in modules.values() for directive in module.directives})
    items = [
        show(item).strip()
        for module in reversed(modules.values())
        for name, item in (module.declarations | module.entry_points).items()
        if (*module.path, name) in visited
    ]
    return "\n\n".join([*directives, *items]) + "\n"
