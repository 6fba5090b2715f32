"""Holds the headers to the ABI baseline: `abi.py check|update INCLUDE_FOLDER BASELINE`.

The ABI is a list of facts, one on each line. webnn.json says what there is. The C compiler ($CC) supplies the
layouts and the values in the headers, and confirms each type. The check passes if every fact of the baseline
still holds, so additions pass. A struct's first line counts its fields, since one that fills padding would be
read from callers that never set it.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from interface import Entry, Interface, c_members, c_type

NOTICE = "# The ABI on 64-bit machines, written by `make abi-baseline`. A released line never changes.\n"

# The public functions of webnn_webgpu.h, which are written by hand. The compiler confirms them if it
# finds webgpu.h.
INLINE_FUNCTIONS = {
    "wnnWebGPUDescribeDevice": "WNNWebGPUDeviceDescriptor(WGPUDevice, WGPUAdapter)",
    "wnnWebGPUDescribeBuffer": "WNNWebGPUBufferDescriptor(WGPUBuffer)",
    "wnnWebGPUDescribeTexture": "WNNWebGPUTextureDescriptor(WGPUTexture)",
    "wnnWebGPUFinishCommands": (
        "WGPUCommandBuffer(WNNContext, WGPUDevice, size_t, const WNNCommandBuffer *, WNNTicket *)"
    ),
}

PRELUDE = """#include <stdio.h>
#include <webnn.h>
#define TYPE(value, type, text) _Generic(value, __typeof__(type) *: text, default: "not " text)
#if __has_include(<webgpu.h>)
#include <webgpu.h>
#include <webnn_webgpu.h>
#define INLINE_TYPE TYPE
#else
#define INLINE_TYPE(value, type, text) text
#endif
"""


def print_line(text: str, *values: str) -> str:
    return f'printf("{text}\\n"{"".join(f", {value}" for value in values)});'


def confirmed(pointer: str, target: str, macro: str = "TYPE") -> str:
    """An expression for the text `target`, which says so if `pointer` leads to another type."""
    return f'{macro}({pointer}, {target.replace("()", "(void)")}, "{target}")'


def signature(function: Entry) -> str:
    return f"{c_type(function['result'])}({', '.join(c_members(function['parameters']).values())})"


def defaults(interface: Interface, value: str, type_name: str) -> Iterator[tuple[str, str]]:
    """A format and an argument for each number and pointer in `value`."""
    if type_name in interface.structs:
        for field, field_type in c_members(interface.structs[type_name]["fields"]).items():
            yield from defaults(interface, f"{value}.{field}", field_type)
    elif type_name in ("float", "double"):
        yield "%g", value
    elif type_name.endswith("*") or type_name in interface.objects or type_name in interface.callbacks:
        yield "%s", f'{value} ? "set" : "NULL"'
    else:
        yield "%lld", f"(long long){value}"


def statements(interface: Interface) -> Iterator[str]:
    for name, base in interface.typedefs.items():
        yield print_line(f"typedef {name}: %s", confirmed(f"({name} *)0", base))
    for name in interface.objects:
        yield print_line(f"handle {name}")
    for name in [*interface.constants, *(flag for flags in interface.flags.values() for flag in flags)]:
        yield print_line(f"constant {name}: %#llx", f"(unsigned long long){name}")
    for name, values in interface.enums.items():
        yield print_line(f"enum {name}: %zu bytes", f"sizeof({name})")
        for value in [*values, f"{name}_Force32"]:
            yield print_line(f"value {value}: %d", value)
    for name, struct in interface.structs.items():
        fields = c_members(struct["fields"])
        yield f"{{ {name} it = {struct['initializer']};"
        yield print_line(f"struct {name}: %zu bytes, {len(fields)} fields", "sizeof it")
        for field, ty in fields.items():
            formats, numbers = zip(*defaults(interface, f"it.{field}", ty), strict=True)
            text = f"field {name}.{field}: %s at %zu, default {' '.join(formats)}"
            yield print_line(text, confirmed(f"&it.{field}", ty), f"offsetof({name}, {field})", *numbers)
        yield "}"
    for name, callback in interface.callbacks.items():
        yield print_line(f"callback {name}: %s", confirmed(f"({name})0", signature(callback)))
    for name, function in interface.functions.items():
        yield print_line(f"function {name}: %s", confirmed(name, signature(function)))
    for name, text in INLINE_FUNCTIONS.items():
        yield print_line(f"function {name}: %s", confirmed(name, text, "INLINE_TYPE"))


def facts(include: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "facts.c"), Path(folder, "facts")
        body = "\n".join(statements(Interface(include / "webnn.json")))
        source.write_text(f"{PRELUDE}int main(void) {{\n{body}\n}}\n")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        # Optimising drops the inline functions, which would need a WebGPU library.
        subprocess.run([*compiler, "-O1", "-I", include, source, "-o", program], check=True)
        return subprocess.check_output([program], text=True).splitlines()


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
