"""Reads the declarations of webnn.h, for the checks that must cover all of them."""

import re
from dataclasses import dataclass
from pathlib import Path

DOC = r"(?:/\*\*((?:(?!\*/).)*)\*/\n)?"


@dataclass(frozen=True)
class Member:
    """A field or a parameter."""

    name: str
    type: str
    nullable: bool


@dataclass(frozen=True)
class Function:
    doc: str
    result: str
    parameters: list[Member]

    @property
    def signature(self) -> str:
        return f"{self.result}({', '.join(parameter.type for parameter in self.parameters)})"


@dataclass(frozen=True)
class Struct:
    doc: str
    fields: list[Member]


def member(declaration: str) -> Member:
    plain = re.sub(r"WNN_NULLABLE |struct ", "", declaration).strip()
    name = re.split(r"[ *]", plain)[-1]
    return Member(name, plain.removesuffix(name).strip(), "WNN_NULLABLE" in declaration)


def function(doc: str, result: str, parameters: str) -> Function:
    members = [] if parameters == "void" else [member(text) for text in parameters.split(",")]
    return Function(doc, result.strip(), members)


def without_comments(text: str) -> str:
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


class Header:
    def __init__(self, path: Path) -> None:
        text = path.read_text()

        def find(pattern: str) -> list[tuple[str, ...]]:
            return [match.groups("") for match in re.finditer(pattern, text, re.DOTALL | re.MULTILINE)]

        self.handles = [name for (name,) in find(r"^typedef struct \w+Impl \*(\w+);")]
        self.typedefs = {name: base for base, name in find(r"^typedef (\w+) (\w+);")}
        self.constants = [name for (name,) in find(r"^#define (WNN_\w+) \(")]
        self.flags = [name for (name,) in find(r"^static const \w+ (\w+) =")]
        self.enums = {
            name: re.findall(rf"\b{name}_\w+", without_comments(body))
            for name, body in find(r"^typedef enum (\w+) \{(.*?)^\}")
        }
        self.structs = {
            name: Struct(doc, [member(field) for field in without_comments(body).split(";")[:-1]])
            for doc, name, body in find(DOC + r"^typedef struct (\w+) \{(.*?)^\}")
        }
        self.initializers = {name: macro for macro, name in find(r"^#define (\w+_INIT) \w+\((\w+),")}
        self.callbacks = {
            name: function("", result, parameters)
            for result, name, parameters in find(r"^typedef ([\w *]+)\(\*(?!WNNProc\w)(\w+)\)\((.*?)\);")
        }
        self.functions = {
            name: function(doc, result, parameters)
            for doc, result, name, parameters in find(DOC + r"^WNN_EXPORT ([\w *]+?)(wnn\w+)\((.*?)\);")
        }
        self.inline_functions = {
            name: function("", result, parameters)
            for result, name, parameters in find(r"^static inline ([\w *]+?)(wnn\w*[^\W_])\((.*?)\) \{")
        }
        if len(self.functions) != len(find(r"^WNN_EXPORT ")):
            raise ValueError(f"{path} declares a function in a form that this reader does not know")
