"""Describes the interface in the tables of c-tests/faults/reflection.h: `reflect.py WEBNN_JSON OUTPUT`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from interface import Entry, Interface, c_members, c_type, declare, part

INTEGERS = ("int32_t", "uint32_t", "int64_t", "uint64_t", "size_t")


def type_of(name: str) -> str:
    """The table of a type, or of what a pointer leads to. The library does not look behind some pointers."""
    target = name.removeprefix("const ").removesuffix(" *")
    return "&type_opaque" if "*" in target or target in ("void", "char") else f"&type_{target}"


def describe(owner: str, members: list[Entry]) -> Iterator[str]:
    """The entries of `members`, in which a pointer and its count or size are one."""
    sizes = {member.get("sizedBy") for member in members}
    for member in members:
        name, ty = member["name"], c_type(member["type"])
        if name in sizes:
            continue
        if ty == "WNNChainedStruct *":
            form, length = "CHAIN", name
        elif "sizedBy" in member:
            form, length = "BYTES", member["sizedBy"]
        elif array := part(member["type"], "array"):
            form, length = "ARRAY", array["count"]
        else:
            form, length = "POINTER" if ty.endswith("*") and type_of(ty) != "&type_opaque" else "VALUE", name
        offsets = f"offsetof({owner}, {name}), offsetof({owner}, {length})"
        flags = f"{int('nullable' in member['type'])}, {int(not ty.startswith('const '))}"
        yield f'{{"{name}", {type_of(ty)}, {form}, {offsets}, {flags}}}'


def table(name: str, kind: str, more: str = "") -> str:
    return f'const Type type_{name} = {{"{name}", {kind}, .size = sizeof({name}), {more}}};'


def members(owner: str, fields: list[Entry]) -> str:
    return f".members = (const Member[]){{{', '.join([*describe(owner, fields), '{0}'])}}}"


def listener(interface: Interface, name: str, callback: Entry) -> str:
    """A callback that releases what it is given, and passes on the end of a future."""
    parameters = c_members(callback["parameters"])
    body = [
        f"wnn{ty[3:]}Release({parameter});" if ty in interface.objects else f"(void){parameter};"
        for parameter, ty in parameters.items()
    ]
    if next(iter(parameters)) == "status":
        body.append("if (userdata1) complete(status, message, userdata1, userdata2);")
    return f"static void listen_{name}({', '.join(declare(callback['parameters']))}) {{ {' '.join(body)} }}"


def types(interface: Interface) -> Iterator[str]:
    yield 'const Type type_opaque = {"void *", OPAQUE, .size = sizeof(void *)};'
    yield from (table(name, "INTEGER") for name in INTEGERS)
    yield from (table(name, "REAL") for name in ("float", "double"))
    yield from (table(name, "BOOLEAN" if name == "WNNBool" else "FLAGS") for name in interface.typedefs)
    yield from (
        table(name, "ENUM", f".last = {max(values.values())}") for name, values in interface.enums.items()
    )
    for name in interface.objects:
        yield f"static void add_ref_{name}(void *it) {{ wnn{name[3:]}AddRef(it); }}"
        yield f"static void release_{name}(void *it) {{ wnn{name[3:]}Release(it); }}"
        yield table(name, "HANDLE", f".add_ref = add_ref_{name}, .release = release_{name}")
    for name, callback in interface.callbacks.items():
        if listens := "userdata1" in c_members(callback["parameters"]):
            yield listener(interface, name, callback)
        yield table(name, "CALLBACK", f".listener = (WNNProc)listen_{name}" if listens else "")
    yield from (f"extern const Type type_{name};" for name in interface.structs)
    for name, struct in interface.structs.items():
        extensions = struct.get("extensions", [])
        yield f"static void initialize_{name}(void *it) {{ *({name} *)it = {struct['initializer']}; }}"
        more = f"{members(name, struct['fields'])}, .initialize = initialize_{name}"
        more += f", .extensions = (const Type *const[]){{{', '.join([*map(type_of, extensions), 'NULL'])}}}"
        yield table(name, "STRING" if name == "WNNStringView" else "STRUCT", more)


def exports(interface: Interface) -> Iterator[str]:
    entries = []
    for name, function in interface.functions.items():
        parameters, returned = function["parameters"], c_type(function["result"])
        fields = "; ".join(declare(parameters) or ["char none"])
        yield f"typedef struct {{ {fields}; }} arguments_{name};"
        yield table(f"arguments_{name}", "STRUCT", members(f"arguments_{name}", parameters))
        values = ", ".join(f"((arguments_{name} *)in)->{parameter}" for parameter in c_members(parameters))
        store = "" if returned == "void" else f"*({returned} *)out = "
        body = f"(void)in, (void)out; {store}{name}({values});"
        yield f"static void call_{name}(void *in, void *out) {{ {body} }}"
        uses_device = int("timeline" in function)
        result = type_of(returned)
        entries.append(f'{{"{name}", &type_arguments_{name}, {result}, call_{name}, {uses_device}}},')
    yield "\n".join(["const Export exports[] = {", *entries, "};"])
    yield "const size_t export_count = COUNT(exports);"


def main(source: str, output: str) -> None:
    interface = Interface(Path(source))
    Path(output).write_text(
        "\n".join(['#include "reflection.h"', *types(interface), *exports(interface), ""])
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
