"""The ABI check fails on each kind of change to the headers, and passes additions."""

import contextlib
import io
import re
import shutil
import tempfile
import unittest
from pathlib import Path

import abi

INCLUDE = Path(__file__).resolve().parents[1] / "include"

# What the check must name, and the edit that causes it.
BREAKS = [
    ("function wnnGetVersion", r"WNN_EXPORT uint32_t wnnGetVersion\(void\);", ""),
    ("function wnnQueueSignal", r"(wnnQueueSignal\(WNNQueue queue, )uint64_t", r"\1uint32_t"),
    ("function wnnBufferGetSize", r"uint64_t wnnBufferGetSize", "uint32_t wnnBufferGetSize"),
    ("function wnnWebGPUDescribeBuffer", r"(wnnWebGPUDescribeBuffer\(WGPUBuffer buffer)", r"\1, int more"),
    ("callback WNNWebGPUUnmap", r"(\(\*WNNWebGPUUnmap\)\(void \*buffer)", r"\1, int more"),
    ("field WNNWebGPUFunctions.addRef", r"(WNNWebGPUAddRef addRef;)(\s*)(.* release;)", r"\3\2\1"),
    ("field WNNStepTime.endNS", r"uint64_t endNS;", "double endNS;"),
    ("field WNNLeakyReluOptions.alpha", r"alpha=\*/0.01", "alpha=*/0.02"),
    ("field WNNContextRestrictions.chain", r"COMMA_ WNNSType_ContextRestrictions", "COMMA_ 0"),
    ("struct WNNFuture", r"\} WNNFuture;", "uint64_t more;\n} WNNFuture;"),
    ("struct WNNGatherOptions", r"\} WNNGatherOptions;", "uint32_t inPadding;\n} WNNGatherOptions;"),
    ("struct WNNSubmitDescriptor", r"#include <stdint.h>", "#include <stdint.h>\n#pragma pack(4)"),
    ("value WNNStatus_Busy", r"WNNStatus_Busy = 9", "WNNStatus_Busy = 90"),
    ("value WNNLogLevel_Info", r"WNNLogLevel_Info = 3,", ""),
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

    def check_after(self, pattern, replacement):
        edits = 0
        for name in ("webnn.h", "webnn_webgpu.h"):
            text, count = re.subn(pattern, replacement, (INCLUDE / name).read_text())
            (self.folder / name).write_text(text)
            edits += count
        self.assertEqual(edits, 1)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            return abi.main("check", str(self.folder), self.baseline), output.getvalue()

    def test_each_change_fails(self):
        for fact, pattern, replacement in BREAKS:
            with self.subTest(fact):
                status, output = self.check_after(pattern, replacement)
                self.assertEqual(status, 1)
                self.assertIn(f"- {fact}: ", output)

    def test_additions_pass(self):
        status, output = self.check_after(r"WNNSType_Force32 = \w+\n\} WNNSType;", ADDITIONS)
        self.assertEqual(status, 0, output)
        self.assertIn("function wnnExtra: void(const WNNExtra *)", abi.facts(self.folder))


if __name__ == "__main__":
    unittest.main()
