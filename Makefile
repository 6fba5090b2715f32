# Build
#   make                the optimised libraries and programs, in build/
#   make demo           classifies a photo with ResNet-18; IMAGE=path chooses it, and DEMO=--help lists the options
#   make package        a relocatable archive of the headers, libraries and tools, in build/
#   make wheel          the Python package, in build/
#   make node-pack      the Node package, in build/
#   make onnxruntime    the provider for ONNX Runtime
#   make reference      the API reference, in build/reference/
#   make header         refreshes the generated files after a change in ffi/
#   make abi-baseline   records an addition to webnn.h
#
# Check
#   make test           the Rust tests and the C tests
#   make lint           formatting, clippy, ruff and mypy
#   make test-release   the last release's tests and examples, on today's library
#   make test-drivers   the kernels' tests with subgroups of 4, 8 and 16, and on SwiftShader
#   make shader-diff    lists the kernels that differ from those of the commit BASE; DIFF=--help lists the options
#   make sanitize, soak, fuzz   see docs/robustness.md
#
# Check other platforms
#   make test-windows   builds the DLL, and tests it on Direct3D 12 under Wine; WPT= names the conformance cases
#   make test-portable  runs the first example on glibc 2.28
#   make test-aarch64   runs it from a cross-build, under qemu
#   make cross          checks that the code compiles for macOS (Metal)
#
# Measure
#   make bench          the library beside its peers; BENCH=--help lists the options
#   make gpu-report     static figures of the kernels from four GPU compilers; REPORT=--help lists the options
#   make kit            a folder that tests and times the library on any machine with a GPU; it takes WPT= too
#
# The recipes that are not below are in tools/make/. Each bindings/*/targets.mk lists the further jobs of its binding.

include tools/make/settings.mk

IMAGE ?= $(MODELS)/chelsea.png
DEMO ?=
CONFIGURE = cmake -S . -B $(BUILD) -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) $(CMAKE_FLAGS)

.PHONY: all demo test reference header abi-baseline clean

all:
	@tools/setup.sh build
	$(CONFIGURE)
	cmake --build $(BUILD) --parallel $(JOBS)

demo:
	@tools/setup.sh build run demo
	$(CONFIGURE)
	cmake --build $(BUILD) --parallel $(JOBS) --target classify
	@python3 tools/demo_files.py $(MODELS)
	@$(BUILD)/classify $(DEMO) $(MODELS)/resnet18.safetensors $(MODELS)/imagenet-labels.txt "$(IMAGE)"

test:
	@tools/setup.sh build run
	@$(MAKE) all
	cargo test --locked --workspace
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

reference:
	@tools/setup.sh reference && mkdir -p $(BUILD)
	{ cat docs/Doxyfile; echo 'OUTPUT_DIRECTORY = $(BUILD)'; } | doxygen -

header:
	@out=$$(cargo check --workspace --lib --message-format=json-render-diagnostics \
	    | sed -n 's|.*"out_dir":"\([^"]*/webnn-[0-9a-f]*/out\)".*|\1|p') && cp -R "$${out:?}/committed/." .

abi-baseline:
	python3 -B tools/abi.py update include c-tests/abi-baseline.txt

clean:
	rm -rf $(BUILD) target

include $(addprefix tools/make/,checks.mk platforms.mk bench.mk packages.mk downloads.mk)
-include bindings/*/targets.mk
