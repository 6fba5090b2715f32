"""Holds the headers to the ABI baseline: `abi.py check|update INCLUDE_FOLDER BASELINE`.

The ABI is a list of facts, one on each line. The C compiler ($CC) supplies the layouts and the values. The
check passes if every fact of the baseline still holds, so additions pass. A struct's first line counts its
fields, since one that fills padding would be read from callers that never set it.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from c_header import Header

NOTICE = "# The ABI on 64-bit machines, written by `make abi-baseline`. A released line never changes.\n"


def print_line(text: str, *values: str) -> str:
    return f'printf("{text}\\n"{"".join(f", {value}" for value in values)});'


def defaults(header: Header, value: str, type_name: str) -> Iterator[tuple[str, str]]:
    """A format and an argument for each number and pointer in `value`."""
    if type_name in header.structs:
        for field in header.structs[type_name].fields:
            yield from defaults(header, f"{value}.{field.name}", field.type)
    elif type_name in ("float", "double"):
        yield "%g", value
    elif type_name.endswith("*") or type_name in header.handles or type_name in header.callbacks:
        yield "%s", f'{value} ? "set" : "NULL"'
    else:
        yield "%lld", f"(long long){value}"


def statements(header: Header) -> Iterator[str]:
    for name, base in header.typedefs.items():
        yield print_line(f"typedef {name}: {base}")
    for name in header.handles:
        yield print_line(f"handle {name}")
    for name in header.constants + header.flags:
        yield print_line(f"constant {name}: %#llx", f"(unsigned long long){name}")
    for name, variants in header.enums.items():
        yield print_line(f"enum {name}: %zu bytes", f"sizeof({name})")
        for variant in variants:
            yield print_line(f"value {variant}: %d", variant)
    for name, struct in header.structs.items():
        yield f"{{ {name} it = {header.initializers[name]};"
        yield print_line(f"struct {name}: %zu bytes, {len(struct.fields)} fields", "sizeof it")
        for field in struct.fields:
            formats, values = zip(*defaults(header, f"it.{field.name}", field.type), strict=True)
            text = f"field {name}.{field.name}: {field.type} at %zu, default {' '.join(formats)}"
            yield print_line(text, f"offsetof({name}, {field.name})", *values)
        yield "}"
    for name, callback in header.callbacks.items():
        yield print_line(f"callback {name}: {callback.signature}")


def facts(include: Path) -> list[str]:
    header = Header(include / "webnn.h")
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "facts.c"), Path(folder, "facts")
        body = "\n".join(statements(header))
        source.write_text(f"#include <stdio.h>\n#include <webnn.h>\nint main(void) {{\n{body}\n}}\n")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run([*compiler, "-I", include, source, "-o", program], check=True)
        lines = subprocess.check_output([program], text=True).splitlines()
    functions = header.functions | Header(include / "webnn_webgpu.h").inline_functions
    return lines + [f"function {name}: {function.signature}" for name, function in functions.items()]


def breaks(baseline: list[str], current: list[str]) -> list[str]:
    """Describes each fact of the baseline that no longer holds."""
    now = {line.partition(": ")[0]: line for line in current}
    found = ((line, now.get(line.partition(": ")[0], "(gone)")) for line in baseline)
    return [f"- {old}\n+ {new}" for old, new in found if old != new]


def main(command: str, include: str, baseline: str) -> int:
    current = facts(Path(include))
    if command == "update":
        Path(baseline).write_text(NOTICE + "".join(f"{line}\n" for line in current))
        return 0
    promised = Path(baseline).read_text().removeprefix(NOTICE).splitlines()
    broken = breaks(promised, current)
    print(*broken, f"{len(broken)} of the {len(promised)} facts of the baseline are broken", sep="\n")
    return 1 if broken or not promised else 0


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("check", "update"):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
