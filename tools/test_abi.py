"""The ABI check fails on each kind of change to the headers, and passes additions."""

import contextlib
import io
import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

import abi

INCLUDE = Path(__file__).resolve().parents[1] / "include"

# What the check must name, and the edit that causes it.
BREAKS = [
    ("function wnnQueueSignal", r"(wnnQueueSignal\(WNNQueue queue, )uint64_t", r"\1uint32_t"),
    ("function wnnBufferGetSize", r"uint64_t wnnBufferGetSize", "uint32_t wnnBufferGetSize"),
    ("callback WNNReadCallback", r"(\(\*WNNReadCallback\)\(WNNStatus status)", r"\1, int more"),
    ("field WNNWebGPUFunctions.addRef", r"(WNNWebGPUAddRef addRef;)(\s*)(.* release;)", r"\3\2\1"),
    ("field WNNStepTime.endNS", r"uint64_t endNS;", "double endNS;"),
    ("field WNNLeakyReluOptions.alpha", r"alpha=\*/0.01", "alpha=*/0.02"),
    ("field WNNContextRestrictions.chain", r"COMMA_ WNNSType_ContextRestrictions", "COMMA_ 0"),
    ("struct WNNFuture", r"\} WNNFuture;", "uint64_t more;\n} WNNFuture;"),
    ("struct WNNSubmitDescriptor", r"#include <stdint.h>", "#include <stdint.h>\n#pragma pack(4)"),
    ("value WNNStatus_Busy", r"WNNStatus_Busy = 9", "WNNStatus_Busy = 90"),
    ("constant WNNFeatures_Subgroups", r"(WNNFeatures_Subgroups = )\w+", r"\g<1>8"),
    ("constant WNN_TIMEOUT_INFINITE", r"(WNN_TIMEOUT_INFINITE \()UINT64_MAX", r"\1UINT32_MAX"),
    ("typedef WNNBool", r"typedef uint32_t WNNBool", "typedef int32_t WNNBool"),
]

ADDITIONS = r"""WNNSType_Extra = 1000,
    WNNSType_Force32 = 0x7FFFFFFF
} WNNSType;
static const WNNFeatures WNNFeatures_Extra = 0x100;
typedef struct WNNExtra {
    uint32_t number;
} WNNExtra;
#define WNN_EXTRA_INIT WNN_MAKE_STRUCT_(WNNExtra, {0})
WNN_EXPORT void wnnExtra(const WNNExtra *extra);"""


class Check(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.baseline = str(self.folder / "baseline.txt")
        abi.main("update", str(INCLUDE), self.baseline)
        self.description = json.loads((INCLUDE / "webnn.json").read_text())

    def entry(self, section, name):
        return next(entry for entry in self.description[section] if entry["name"] == name)

    def assert_breaks(self, fact, pattern, replacement):
        status, output = self.check_after(pattern, replacement)
        self.assertEqual(status, 1)
        self.assertIn(f"- {fact}: ", output)

    def check_after(self, pattern, replacement):
        edits = 0
        for name in ("webnn.h", "webnn_webgpu.h"):
            text, count = re.subn(pattern, replacement, (INCLUDE / name).read_text())
            (self.folder / name).write_text(text)
            edits += count
        self.assertEqual(edits, 1)
        (self.folder / "webnn.json").write_text(json.dumps(self.description))
        with contextlib.redirect_stdout(io.StringIO()) as output:
            return abi.main("check", str(self.folder), self.baseline), output.getvalue()

    def test_each_change_fails(self):
        for fact, pattern, replacement in BREAKS:
            with self.subTest(fact):
                self.assert_breaks(fact, pattern, replacement)

    def test_a_removed_function_fails(self):
        self.description["functions"].remove(self.entry("functions", "wnnGetVersion"))
        self.assert_breaks("function wnnGetVersion", r"WNN_EXPORT uint32_t wnnGetVersion\(void\);", "")

    def test_a_removed_value_fails(self):
        del self.entry("enums", "WNNLogLevel")["values"][3]
        self.assert_breaks("value WNNLogLevel_Info", r"WNNLogLevel_Info = 3,", "")

    def test_a_field_in_padding_fails(self):
        self.entry("structs", "WNNGatherOptions")["fields"].append(
            {"name": "more", "type": {"named": "uint32_t"}}
        )
        self.assert_breaks(
            "struct WNNGatherOptions", r"\} WNNGatherOptions;", "uint32_t more;\n} WNNGatherOptions;"
        )

    def test_a_type_that_changes_in_both_fails(self):
        self.entry("functions", "wnnBufferGetSize")["result"] = {"named": "uint32_t"}
        self.assert_breaks(
            "function wnnBufferGetSize", r"uint64_t wnnBufferGetSize", "uint32_t wnnBufferGetSize"
        )

    @unittest.skipUnless("C_INCLUDE_PATH" in os.environ, "needs webgpu.h")
    def test_a_changed_inline_function_fails(self):
        pattern = r"(wnnWebGPUDescribeBuffer\(WGPUBuffer buffer)"
        self.assert_breaks("function wnnWebGPUDescribeBuffer", pattern, r"\1, int more")

    def test_additions_pass(self):
        fields = [{"name": "number", "type": {"named": "uint32_t"}}]
        pointer = {"pointer": {"to": {"named": "WNNExtra"}, "mutable": False}}
        function = {"name": "wnnExtra", "parameters": [{"name": "extra", "type": pointer}], "result": "void"}
        self.entry("enums", "WNNSType")["values"].append({"name": "Extra", "value": 1000})
        self.entry("enums", "WNNFeatures")["values"].append({"name": "Extra", "value": 0x100})
        self.description["structs"].append(
            {"name": "WNNExtra", "initializer": "WNN_EXTRA_INIT", "fields": fields}
        )
        self.description["functions"].append(function)
        status, output = self.check_after(r"WNNSType_Force32 = \w+\n\} WNNSType;", ADDITIONS)
        self.assertEqual(status, 0, output)
        self.assertIn("function wnnExtra: void(const WNNExtra *)", abi.facts(self.folder))


if __name__ == "__main__":
    unittest.main()
