"""Reads webnn.json, and spells its declarations in C. docs/bindings.md describes the file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# An object of the file. A type is such an object, or "void".
Entry = dict[str, Any]
Type = Entry | str


def required(ty: Type) -> Type:
    """The type, less its being nullable."""
    return ty.get("nullable", ty) if isinstance(ty, dict) else ty


def part(ty: Type, kind: str) -> Entry | None:
    """The details of a "pointer" or an "array", if the type is one."""
    ty = required(ty)
    return ty.get(kind) if isinstance(ty, dict) else None


def c_type(ty: Type) -> str:
    """For an array, the type of its pointer."""
    if details := part(ty, "pointer") or part(ty, "array"):
        target = c_type(details.get("to") or details["of"])
        if target.endswith("*"):
            return target + ("*" if details["mutable"] else "const *")
        return f"{target} *" if details["mutable"] else f"const {target} *"
    ty = required(ty)
    return ty if isinstance(ty, str) else str(ty["named"])


def c_members(members: list[Entry]) -> dict[str, str]:
    """The type of each field or parameter that C sees, to which an array is a count and a pointer."""
    types = {}
    for member in members:
        if array := part(member["type"], "array"):
            types[array["count"]] = "size_t"
        types[member["name"]] = c_type(member["type"])
    return types


def declare(members: list[Entry]) -> list[str]:
    return [f"{ty} {name}" for name, ty in c_members(members).items()]


class Interface:
    def __init__(self, path: Path) -> None:
        description = json.loads(path.read_text(encoding="utf-8"))

        def by_name(section: str) -> dict[str, Entry]:
            return {entry["name"]: entry for entry in description[section]}

        self.constants, self.objects, self.structs = map(by_name, ("constants", "objects", "structs"))
        self.callbacks, self.functions = by_name("callbacks"), by_name("functions")
        self.enums: dict[str, dict[str, int]] = {}
        self.flags: dict[str, dict[str, int]] = {}
        for name, entry in by_name("enums").items():
            values = {f"{name}_{value['name']}": value["value"] for value in entry["values"]}
            (self.flags if entry["isFlags"] else self.enums)[name] = values
        self.typedefs = {name: str(entry["type"]) for name, entry in by_name("typedefs").items()}
        self.typedefs |= dict.fromkeys(self.flags, "WNNFlags")

    def declarations(self) -> Iterator[str]:
        """C with no preprocessor lines, as a foreign function interface takes it."""
        yield from (f"typedef {base} {name};" for name, base in self.typedefs.items())
        yield from (f"typedef struct {name}Impl *{name};" for name in self.objects)
        yield from (f"typedef struct {name} {name};" for name in self.structs)
        for name, values in self.flags.items():
            yield from (f"static const {name} {flag} = {value};" for flag, value in values.items())
        for name, values in self.enums.items():
            entries = "".join(f"{entry} = {value}, " for entry, value in values.items())
            yield f"typedef enum {name} {{ {entries}{name}_Force32 = 0x7FFFFFFF }} {name};"
        for name, callback in self.callbacks.items():
            yield f"typedef {prototype(callback, f'(*{name})')};"
        complete: set[str] = set()
        for name in self.structs:
            yield from self._definitions(name, complete)
        yield from (f"{prototype(function, name)};" for name, function in self.functions.items())

    def _definitions(self, name: str, complete: set[str]) -> Iterator[str]:
        """A struct, after those that it contains."""
        if name in self.structs and name not in complete:
            complete.add(name)
            fields = self.structs[name]["fields"]
            for field in c_members(fields).values():
                yield from self._definitions(field, complete)
            yield f"struct {name} {{ {'; '.join(declare(fields))}; }};"


def prototype(function: Entry, declarator: str) -> str:
    return (
        f"{c_type(function['result'])} {declarator}({', '.join(declare(function['parameters'])) or 'void'})"
    )
