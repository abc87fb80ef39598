"""Does to a shader's text what its crate's host code does."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Any

from wesl import AssemblyError, Module, ModulePath, link

Config = dict[str, Any]

DIRECTIVE = re.compile(r"\s*#(\w+)\s*(\w*)")
OIL_IMPORT = re.compile(r"^#import\s+([\w:]+(?:\{[^}]*\}| as \w+)?);?", re.MULTILINE)


def preprocess(source: str, config: Config, crate: Path) -> str:
    """Applies `#ifdef`, and pastes the files that `#import` names from the `include` folder."""
    lines: list[str] = []
    active: list[bool] = []
    for line in source.splitlines():
        match = DIRECTIVE.match(line)
        directive, name = match.groups() if match else ("", "")
        if directive in ("ifdef", "ifndef"):
            active.append((name in config["flags"]) == (directive == "ifdef"))
        elif directive == "else":
            active[-1] = not active[-1]
        elif directive == "endif":
            active.pop()
        elif not all(active) or directive == "define_import_path":
            continue
        elif directive == "import" and "include" in config:
            lines.append(preprocess((crate / config["include"] / f"{name}.wgsl").read_text(), config, crate))
        else:
            lines.append(line)
    return "\n".join(lines)


def substitute(source: str, config: Config, crate: Path) -> str:
    """Replaces each macro's name with its value."""
    for name, value in config["macros"].items():
        if isinstance(value, dict):
            quoted = re.search(value["pattern"], (crate / value["file"]).read_text())
            if not quoted:
                raise AssemblyError(f"{value['file']} does not define {name}")
            value = quoted[1]
        source = re.sub(rf"\b{name}\b" if name.isidentifier() else re.escape(name), str(value), source)
    return source


def render_tera(file: Path, config: Config, crate: Path) -> str:
    """Renders one of wonnx's templates with Jinja, whose syntax Tera follows."""
    import jinja2  # Installed by `run.py`, after this module loads.

    folder = crate / config["templates"]

    def load(name: str) -> str:
        source = (folder / name).read_text().replace("set_global", "set")
        # A Tera filter takes the whole expression before it.
        return re.sub(r"\{\{([^{}|]*)\| int", r"{{ (\1) | int", source)

    jinja = jinja2.Environment(loader=jinja2.FunctionLoader(load), undefined=jinja2.StrictUndefined)
    jinja.globals["range"] = lambda end: range(end)
    jinja.filters["nth"] = lambda items, n: items[n]
    jinja.filters["replace"] = lambda text, **words: text.replace(words["from"], words["to"])
    context = dict(config["context"])
    for side in "io":
        shapes = context[f"{side}_shape"]
        context[f"{side}_lens"] = [math.prod(shape) for shape in shapes]
        context[f"{side}_chunks"] = [[math.prod(shape[axis + 1 :]) for axis in range(len(shape))] for shape in shapes]
    try:
        return jinja.get_template(file.relative_to(folder).as_posix()).render(context)
    except jinja2.TemplateError as error:
        raise AssemblyError(f"template: {error}") from error


def assemble(file: Path, entry_point: str, config: Config, crate: Path) -> str:
    """Returns plain WGSL with one entry point. Crates that it imports from lie beside `crate`."""

    def module(path: ModulePath, file: Path) -> Module:
        source = render_tera(file, config, crate) if "templates" in config else file.read_text()
        source = substitute(preprocess(source, config, crate), config, crate)
        return Module(path, OIL_IMPORT.sub(r"import \1;", source), config["flags"])

    @cache
    def load(path: ModulePath) -> Module | None:
        if path == ("constants",):
            return Module(path, constants, ())
        if name := config["modules"].get("::".join(path)):
            return module(path, crate / name)
        for folder in crate.parent.glob(f"{path[0]}-[0-9]*") if path else ():
            stem = folder.joinpath("src", *path[1:])
            for candidate in stem.with_suffix(".wesl"), stem / "mod.wesl":
                if candidate.is_file():
                    return module(path, candidate)
        return None

    constants = "".join(f"const {name} = {value};\n" for name, value in config["constants"].items())
    package = crate.name.rpartition("-")[0]
    root = module((package, *file.relative_to(crate).with_suffix("").parts[1:]), file)
    if config.get("prepend_constants"):
        root.imports.update({name: ("constants", name) for name in config["constants"]})
    return link(root, entry_point, load)
