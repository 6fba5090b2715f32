# make          the optimised libraries and programs, in build/
# make demo     classifies a photo with ResNet-18; IMAGE=path chooses the photo, and DEMO=--help lists the options
# make test     the Rust tests and the C tests
# make test-drivers  the kernels' tests with subgroups of 4, 8 and 16, and on SwiftShader
# make test-windows  builds the DLL, and tests it on Direct3D 12 under Wine; WPT= names the conformance cases
# make test-portable, test-aarch64  run the first example on glibc 2.28, and from a cross-build under qemu
# make bench    measures the library beside its peers; BENCH=--help lists the options
# make gpu-report  static figures of the kernels from four GPU compilers; REPORT=--help lists the options
# make kit      a folder that tests and times the library on any machine with a GPU; WPT= names the conformance cases
# make package  a relocatable archive of the headers, libraries and tools, in build/
# make wheel    the Python package, in build/
# make onnxruntime  the provider for ONNX Runtime; bindings/onnxruntime/targets.mk lists its other targets
# make node-pack  the Node package, in build/; bindings/node/targets.mk lists its other targets
# make lint     formatting, clippy, ruff and mypy
# make cross    checks that the code compiles for macOS (Metal)
# make header   refreshes the generated files after a change in ffi/
# make shader-diff  lists the kernels that differ from those of BASE, a commit; DIFF=--help lists the options
# make sanitize, soak, fuzz, reference and abi-baseline are described in docs/robustness.md

BUILD ?= build
BUILD_TYPE ?= Release
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV ?= $(BUILD)/venv
PYTHON = $(VENV)/bin/python
MESA ?= $(BUILD)/mesa
SWIFTSHADER ?= $(BUILD)/swiftshader
WEBGPU ?= $(BUILD)/webgpu
FFMPEG ?= $(BUILD)/ffmpeg
WINDOWS ?= $(BUILD)/windows
WINDOWS_TOOLS ?= $(BUILD)/windows-tools
AARCH64 ?= $(BUILD)/aarch64
# Whether `make package` and `make wheel` link against an old glibc, so that their results run on other machines.
PORTABLE ?= $(shell [ "$$(uname -sm)" = "Linux x86_64" ] && command -v micromamba >/dev/null && echo yes)
PORTABLE_BUILD = $(BUILD)/portable
GLIBC = $(BUILD)/glibc
SYSROOT = $(abspath $(GLIBC))/x86_64-conda-linux-gnu/sysroot
GLIBC_FLAGS = --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -Wl,--allow-shlib-undefined
MAKE_WHEEL = $(PYTHON) -m pip wheel --no-deps --wheel-dir $(BUILD) bindings/python
CROSS ?= $(BUILD)/cross
MODELS ?= $(BUILD)/models
IMAGE ?= $(MODELS)/chelsea.png
DEMO ?=
BENCH ?=
BASE ?= HEAD
DIFF ?=
REPORT ?=
WPT ?= ../shared/wpt
STUB_GPU_DIR ?= $(BUILD)/stub-gpu
FUZZ_SECONDS ?= 600
# What `make bench` runs on: `system` or `mesa` (see `make mesa`). The default is `mesa` on a Linux machine
# that has micromamba and no GPU, unless VK_DRIVER_FILES already selects a driver.
DRIVER ?= $(if $(or $(VK_DRIVER_FILES),$(wildcard /dev/dri/renderD* /dev/nvidia0 /dev/dxg), \
    $(shell [ "$$(uname)" = Linux ] && command -v micromamba >/dev/null || echo no)),system,mesa)
ON_DRIVER = $(if $(filter mesa,$(DRIVER)),VK_DRIVER_FILES=$(abspath $(MESA))/icd.json)
KERNEL_TESTS = WEBNN_TEST_SIDE_BY_SIDE=1 cargo test --locked --workspace --test operators kernels_match
CROSS_TARGETS = aarch64-apple-darwin
RUST_VERSION = $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
# $(call rust_std,FOLDER,TARGET) gets the installed compiler's standard library for another target.
rust_std = micromamba create --yes --quiet --prefix $(abspath $(1)) --channel conda-forge \
    rust-std-$(2)=$(word 2,$(shell rustc --version))
# Without one, as in a container, Mesa prints an error of no consequence.
export XDG_RUNTIME_DIR ?= $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory

.PHONY: all demo test sanitize soak fuzz reference abi-baseline bench bench-chat bench-runtime bench-scale bench-sizes package wheel
.PHONY: portable test-swiftshader test-portable test-aarch64
.PHONY: test-windows test-drivers lint cross gpu-report kit shader-diff dawn-kernels rust-example header clean venv webgpu mesa ffmpeg micromamba

all:
	@tools/setup.sh build
	cmake -S . -B $(BUILD) -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) $(CMAKE_FLAGS)
	cmake --build $(BUILD) --parallel $(JOBS)

demo:
	@tools/setup.sh build run demo
	@$(MAKE) all
	@python3 tools/demo_files.py $(MODELS)
	@$(BUILD)/classify $(DEMO) $(MODELS)/resnet18.safetensors $(MODELS)/imagenet-labels.txt "$(IMAGE)"

test:
	@tools/setup.sh build run
	@$(MAKE) all
	cargo test --locked --workspace
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

# The drivers run side by side, since each keeps only one core busy.
test-drivers: mesa $(SWIFTSHADER)/icd.json
	@$(MAKE) --jobs $(JOBS) $(addprefix test-lavapipe-,512 256 128) test-swiftshader

# A vector of 32-bit lanes is lavapipe's subgroup. At 256 bits it also has matrix units.
test-lavapipe-%: mesa
	VK_DRIVER_FILES=$(abspath $(MESA))/icd.json LP_NATIVE_VECTOR_WIDTH=$* $(KERNEL_TESTS)

test-swiftshader: $(SWIFTSHADER)/icd.json
	VK_DRIVER_FILES=$(abspath $(SWIFTSHADER))/icd.json $(KERNEL_TESTS)

test-windows: mesa $(WINDOWS_TOOLS)/installed
	WINDOWS_TOOLS=$(abspath $(WINDOWS_TOOLS)) WINE_DIR=$(abspath $(WINDOWS_TOOLS))/wine VK_DRIVER_FILES=$(abspath $(MESA))/icd.json \
	    tools/windows/wine.sh serve tools/windows/test.sh $(WINDOWS) "$(abspath $(wildcard $(WPT)))" $(CMAKE_FLAGS)

sanitize:
	@tools/setup.sh build run hosts
	cmake -S . -B $(BUILD)/sanitize -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=None -DWEBNN_SANITIZE=ON
	$(MAKE) -C $(BUILD)/sanitize/c-tests -j $(JOBS)
	ctest --test-dir $(BUILD)/sanitize/c-tests --parallel $(JOBS) --output-on-failure --no-tests=error \
	    -LE 'header|package' $(CTEST_FLAGS)

soak:
	@tools/setup.sh build run hosts
	@$(MAKE) all
	WEBNN_SOAK=$(or $(SOAK),10) WEBNN_SEED=$(SEED) ctest --test-dir $(BUILD) --output-on-failure -L faults

# Sanitizers need a nightly Rust, and the targets reach no unsafe code.
fuzz: venv
	cargo install --quiet --locked --debug --root $(BUILD)/tools cargo-fuzz
	cp Cargo.lock fuzz/
	$(PYTHON) -W ignore fuzz/seed_onnx.py
	for target in builder cache onnx; do \
	    $(BUILD)/tools/bin/cargo-fuzz run --sanitizer none $$target -- -timeout=10 -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

reference:
	@tools/setup.sh reference && mkdir -p $(BUILD)
	{ cat docs/Doxyfile; echo 'OUTPUT_DIRECTORY = $(BUILD)'; } | doxygen -

abi-baseline:
	python3 -B tools/abi.py update include c-tests/abi-baseline.txt

bench: $(VENV)/peers $(filter mesa,$(DRIVER))
	@tools/setup.sh build run
	@$(MAKE) all
	$(ON_DRIVER) $(PYTHON) -m bench \
	    --wnn $(BUILD)/wnn --cache $(MODELS) --output $(BUILD)/bench $(BENCH)
	$(if $(BENCH),,@$(MAKE) --keep-going bench-chat bench-runtime bench-scale bench-sizes)

bench-runtime: $(filter mesa,$(DRIVER))
	$(ON_DRIVER) cargo bench --locked --workspace --bench runtime

bench-sizes: venv $(filter mesa,$(DRIVER))
	$(PYTHON) -m bench.sizes $(MODELS)
	$(ON_DRIVER) cargo bench --locked --workspace --bench sizes -- $(abspath $(MODELS))

# On the system's driver: at Linux's default limits, lavapipe 26 cannot hold the widest graphs (docs/limits.md).
bench-scale:
	cargo bench --locked --workspace --bench scale

# The part of `make bench` that measures the language model.
bench-chat: wheel $(filter mesa,$(DRIVER))
	$(PYTHON) -m pip install --quiet --no-deps --upgrade --target $(BUILD)/python/site $(BUILD)/wnn-*.whl
	$(ON_DRIVER) PYTHONPATH=$(BUILD)/python/site $(PYTHON) bindings/python/examples/measure.py

gpu-report: venv
	@tools/setup.sh build stubs
	@$(MAKE) all
	STUB_GPU_DIR=$(STUB_GPU_DIR) $(PYTHON) -m bench.gpu --wnn $(BUILD)/wnn --cache $(MODELS) $(REPORT)

kit: all venv
	$(PYTHON) -m bench.kit.pack $(BUILD) --cache $(MODELS) --cases "$(WPT)"

ifeq ($(PORTABLE),yes)
package: portable
	cd $(PORTABLE_BUILD) && cpack -B $(abspath $(BUILD))

wheel: portable venv
	rm -f $(BUILD)/wnn-*.whl
	WEBNN_LIBRARY=$(abspath $(PORTABLE_BUILD))/libwebnn.so WEBNN_WHEEL_PLATFORM=manylinux_2_28_x86_64 $(MAKE_WHEEL)
else
package: all
	cd $(BUILD) && cpack

wheel: all venv
	rm -f $(BUILD)/wnn-*.whl
	WEBNN_LIBRARY=$(abspath $(BUILD))/libwebnn.$(if $(filter Darwin,$(shell uname)),dylib,so) $(MAKE_WHEEL)
endif

# The libraries and wnn, linked against glibc 2.28.
portable: $(GLIBC)/installed
	@tools/setup.sh build
	cmake -S . -B $(PORTABLE_BUILD) -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) -DCMAKE_SKIP_INSTALL_ALL_DEPENDENCY=ON \
	    -DWEBNN_RUST_TARGET=x86_64-unknown-linux-gnu \
	    "-DWEBNN_RUST_FLAGS=$(subst $() ,;,$(addprefix -Clink-arg=,$(GLIBC_FLAGS)))" $(CMAKE_FLAGS)
	cmake --build $(PORTABLE_BUILD) --target wnn-tool webnn_static_build

test-portable: package wheel mesa
	$(PYTHON) -m pip install --quiet auditwheel
	PYTHON=$(abspath $(PYTHON)) tools/test-portable.sh $(abspath $(BUILD) $(GLIBC) $(MESA)) $(GLIBC_FLAGS)

# With the oldest supported Rust, whose standard library conda-forge has for this target.
test-aarch64: $(AARCH64)/rust/bin/cargo
	@tools/setup.sh build aarch64
	tools/test-aarch64.sh $(abspath $(AARCH64))

lint: venv
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cp Cargo.lock fuzz/
	cd fuzz && cargo fmt --check && cargo clippy --no-default-features --target-dir ../target -- -D warnings
	$(VENV)/bin/clang-format --dry-run -Werror bindings/onnxruntime/src/*.?pp bindings/node/native/*.?pp
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	git ls-files '*.py' '*.pyi' | grep -vE '(^|/)(tests/|test_)' | xargs -r $(PYTHON) -m mypy

# With the oldest supported Rust, which this also checks. Nothing is linked, so it needs no SDK.
cross: $(CROSS)/installed
	RUSTC=$(abspath $(CROSS))/bin/rustc $(CROSS)/bin/cargo check --locked --workspace --target-dir target/cross \
	    $(addprefix --target ,$(CROSS_TARGETS))

shader-diff: venv $(filter mesa,$(DRIVER))
	$(ON_DRIVER) $(PYTHON) tools/shader_diff.py $(BASE) --cache $(MODELS) --output $(BUILD)/shader-diff $(DIFF)

# After `make test`, whose operator tests leave their shaders there.
dawn-kernels: mesa webgpu
	VK_DRIVER_FILES=$(abspath $(MESA))/icd.json PYTHONPATH=$(WEBGPU)/dawn \
	    $(PYTHON) tools/check_kernels_on_dawn.py target/tmp/kernels

# The example on the wgpu crate, with the versions that the library is tested with. One build lints and runs it.
rust-example:
	cp Cargo.lock core/examples/wgpu/
	cd core/examples/wgpu && cargo fmt --check && \
	    RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo run --target-dir $(CURDIR)/target/rust-example

header:
	@out=$$(cargo check --workspace --lib --message-format=json-render-diagnostics \
	    | sed -n 's|.*"out_dir":"\([^"]*/webnn-[0-9a-f]*/out\)".*|\1|p') && cp -R "$${out:?}/committed/." .

clean:
	rm -rf $(BUILD) target

venv: $(VENV)/installed

# The WebGPU hosts of the tests. The wheels of wgpu-py hold wgpu-native with the header that it was built from.
webgpu: $(WEBGPU)/installed

$(WEBGPU)/installed: | $(VENV)/installed
	$(PYTHON) -m pip install --quiet --no-deps --upgrade --target $(WEBGPU)/wgpu-native-27 wgpu==0.31.0
	$(PYTHON) -m pip install --quiet --no-deps --upgrade --target $(WEBGPU)/wgpu-native-29 wgpu==0.33.0
	$(PYTHON) -m pip install --quiet --upgrade --target $(WEBGPU)/dawn wgpudawn==0.32.0.4
	@touch $@

# A recent lavapipe beside the system's. Select it with VK_DRIVER_FILES=$(MESA)/icd.json.
mesa: $(MESA)/icd.json

$(MESA)/icd.json: | micromamba
	micromamba create --yes --quiet --prefix $(abspath $(MESA)) --channel conda-forge mesa-lavapipe=26
	cp $(MESA)/share/vulkan/icd.d/lvp_icd.*.json $@

# For the example in examples-c/ffmpeg.
ffmpeg: $(FFMPEG)/bin/ffmpeg

$(FFMPEG)/bin/ffmpeg: | micromamba
	micromamba create --yes --quiet --prefix $(abspath $(FFMPEG)) --channel conda-forge 'ffmpeg=9=lgpl*'

# Debian ships it with Chromium. It is only unpacked.
$(SWIFTSHADER)/icd.json:
	mkdir -p $(SWIFTSHADER)
	cd $(SWIFTSHADER) && apt-get download chromium-common && dpkg-deb --fsys-tarfile chromium-common_*.deb \
	    | tar --extract --wildcards --strip-components 4 '*/*vk_swiftshader*' && rm chromium-common_*.deb
	mv $(SWIFTSHADER)/vk_swiftshader_icd.json $@

$(WINDOWS_TOOLS)/installed: | micromamba
	@tools/setup.sh build windows
	$(call rust_std,$(WINDOWS_TOOLS)/rust,x86_64-pc-windows-msvc)
	tools/windows/linker.sh $(WINDOWS_TOOLS)
	WINE_DIR=$(WINDOWS_TOOLS)/wine tools/windows/wine.sh fetch
	mkdir -p $(WINDOWS_TOOLS)/include $(WINDOWS_TOOLS)/share/cmake
	cp -R /usr/include/nlohmann $(wildcard /usr/include/stb) $(WINDOWS_TOOLS)/include
	cp -R /usr/share/cmake/nlohmann_json $(WINDOWS_TOOLS)/share/cmake
	@touch $@

$(GLIBC)/installed: | micromamba
	micromamba create --yes --quiet --prefix $(abspath $(GLIBC)) --channel conda-forge sysroot_linux-64=2.28 \
	    libvulkan-loader
	@touch $@

$(AARCH64)/rust/bin/cargo: | micromamba
	micromamba create --yes --quiet --prefix $(abspath $(AARCH64))/rust --channel conda-forge \
	    $(addsuffix =$(RUST_VERSION),rust rust-std-aarch64-unknown-linux-gnu)

$(CROSS)/installed: | micromamba
	micromamba create --yes --quiet --prefix $(abspath $(CROSS)) --channel conda-forge \
	    $(addsuffix =$(RUST_VERSION),rust $(addprefix rust-std-,$(CROSS_TARGETS)))
	@touch $@

micromamba:
	@command -v micromamba >/dev/null || { echo "This needs micromamba: https://mamba.readthedocs.io"; exit 1; }

$(VENV)/installed: tools/requirements.txt
	@tools/setup.sh python
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --requirement $<
	@touch $@

$(VENV)/peers: bench/requirements.txt $(VENV)/installed
	$(PYTHON) -m pip install --quiet --no-deps --requirement $<
	@touch $@

-include bindings/*/targets.mk
