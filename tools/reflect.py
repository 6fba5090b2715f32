"""Describes webnn.h in the tables of c-tests/faults/reflection.h: `reflect.py HEADER OUTPUT`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from c_header import Function, Header, Member

INTEGERS = ("int32_t", "uint32_t", "int64_t", "uint64_t", "size_t")


def declare(members: list[Member]) -> list[str]:
    return [f"{member.type} {member.name}" for member in members]


def type_of(name: str) -> str:
    """The table of a type, or of what a pointer leads to. The library does not look behind some pointers."""
    target = name.removeprefix("const ").removesuffix(" *")
    return "&type_opaque" if "*" in target or target in ("void", "char") else f"&type_{target}"


def describe(owner: str, members: list[Member]) -> Iterator[str]:
    """The entries of `members`, in which a pointer and its count or size are one."""
    for index, it in enumerate(members):
        before, after = members[index - 1 : index], members[index + 1 : index + 2]
        if is_count(it, after) or any(is_bytes(pointer, [it]) for pointer in before):
            continue
        length = it
        if it.type == "WNNChainedStruct *":
            form = "CHAIN"
        elif is_bytes(it, after):
            form, length = "BYTES", after[0]
        elif any(is_count(count, [it]) for count in before):
            form, length = "ARRAY", before[0]
        else:
            form = "POINTER" if it.type.endswith("*") and type_of(it.type) != "&type_opaque" else "VALUE"
        offsets = f"offsetof({owner}, {it.name}), offsetof({owner}, {length.name})"
        flags = f"{int(it.nullable)}, {int(not it.type.startswith('const '))}"
        yield f'{{"{it.name}", {type_of(it.type)}, {form}, {offsets}, {flags}}}'


def is_count(it: Member, after: list[Member]) -> bool:
    counts = it.type == "size_t" and re.search("(Count|[rR]ank)$", it.name) is not None
    return counts and any(pointer.type.endswith("*") for pointer in after)


def is_bytes(it: Member, after: list[Member]) -> bool:
    return it.type.endswith("void *") and any(
        size.type == "size_t" and size.name in ("size", "capacity") for size in after
    )


def table(name: str, kind: str, more: str = "") -> str:
    return f'const Type type_{name} = {{"{name}", {kind}, .size = sizeof({name}), {more}}};'


def members(owner: str, fields: list[Member]) -> str:
    return f".members = (const Member[]){{{', '.join([*describe(owner, fields), '{0}'])}}}"


def listener(header: Header, name: str, callback: Function) -> str:
    """A callback that releases what it is given, and passes on the end of a future."""
    body = [
        f"wnn{it.type[3:]}Release({it.name});" if it.type in header.handles else f"(void){it.name};"
        for it in callback.parameters
    ]
    if callback.parameters[0].name == "status":
        body.append("if (userdata1) complete(status, message, userdata1, userdata2);")
    return f"static void listen_{name}({', '.join(declare(callback.parameters))}) {{ {' '.join(body)} }}"


def types(header: Header) -> Iterator[str]:
    yield 'const Type type_opaque = {"void *", OPAQUE, .size = sizeof(void *)};'
    yield from (table(name, "INTEGER") for name in INTEGERS)
    yield from (table(name, "REAL") for name in ("float", "double"))
    yield from (table(name, "BOOLEAN" if name == "WNNBool" else "FLAGS") for name in header.typedefs)
    yield from (table(name, "ENUM", f".last = {values[-2]}") for name, values in header.enums.items())
    for name in header.handles:
        yield f"static void add_ref_{name}(void *it) {{ wnn{name[3:]}AddRef(it); }}"
        yield f"static void release_{name}(void *it) {{ wnn{name[3:]}Release(it); }}"
        yield table(name, "HANDLE", f".add_ref = add_ref_{name}, .release = release_{name}")
    for name, callback in header.callbacks.items():
        if listens := any(it.name == "userdata1" for it in callback.parameters):
            yield listener(header, name, callback)
        yield table(name, "CALLBACK", f".listener = (WNNProc)listen_{name}" if listens else "")
    yield from (f"extern const Type type_{name};" for name in header.structs)
    for name, struct in header.structs.items():
        extensions = re.findall(r"@ref (\w+)", struct.doc.partition("Extensions:")[2])
        yield f"static void initialize_{name}(void *it) {{ *({name} *)it = {header.initializers[name]}; }}"
        more = f"{members(name, struct.fields)}, .initialize = initialize_{name}"
        more += f", .extensions = (const Type *const[]){{{', '.join([*map(type_of, extensions), 'NULL'])}}}"
        yield table(name, "STRING" if name == "WNNStringView" else "STRUCT", more)


def exports(header: Header) -> Iterator[str]:
    entries = []
    for name, function in header.functions.items():
        fields = "; ".join(declare(function.parameters) or ["char none"])
        yield f"typedef struct {{ {fields}; }} arguments_{name};"
        yield table(f"arguments_{name}", "STRUCT", members(f"arguments_{name}", function.parameters))
        values = ", ".join(f"((arguments_{name} *)in)->{it.name}" for it in function.parameters)
        store = "" if function.result == "void" else f"*({function.result} *)out = "
        body = f"(void)in, (void)out; {store}{name}({values});"
        yield f"static void call_{name}(void *in, void *out) {{ {body} }}"
        uses_device = int(re.search("Timeline: (?!content)", function.doc) is not None)
        result = type_of(function.result)
        entries.append(f'{{"{name}", &type_arguments_{name}, {result}, call_{name}, {uses_device}}},')
    yield "\n".join(["const Export exports[] = {", *entries, "};"])
    yield "const size_t export_count = COUNT(exports);"


def main(source: str, output: str) -> None:
    header = Header(Path(source))
    Path(output).write_text("\n".join(['#include "reflection.h"', *types(header), *exports(header), ""]))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
