# The checks beyond `make test` that run on this machine's own platform.

FUZZ_TARGETS ?= builder cache onnx wire
FUZZ_SECONDS ?= 600
BASE ?= HEAD
DIFF ?=
KERNEL_TESTS = WEBNN_TEST_SIDE_BY_SIDE=1 cargo test --locked --workspace --test operators kernels_match

.PHONY: lint test-release test-drivers test-swiftshader sanitize soak fuzz shader-diff dawn-kernels rust-example

lint: venv
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cp Cargo.lock fuzz/
	cd fuzz && cargo fmt --check && cargo clippy --no-default-features --target-dir ../target -- -D warnings
	$(VENV)/bin/clang-format --dry-run -Werror bindings/onnxruntime/src/*.?pp bindings/node/native/*.?pp
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	git ls-files '*.py' '*.pyi' | grep -vE '(^|/)(tests/|test_)' | xargs -r $(PYTHON) -m mypy

test-release: venv mesa webgpu
	@tools/setup.sh build run demo hosts
	@$(MAKE) all
	JOBS=$(JOBS) PYTHON=$(abspath $(PYTHON)) c-tests/release/run.sh $(abspath $(BUILD) $(MESA) $(WEBGPU) $(MODELS)) \
	    "$(abspath $(wildcard $(WPT)))" $(CTEST_FLAGS)

# The drivers run side by side, since each keeps only one core busy.
test-drivers: mesa $(SWIFTSHADER)/icd.json
	@$(MAKE) --jobs $(JOBS) $(addprefix test-lavapipe-,512 256 128) test-swiftshader

# A vector of 32-bit lanes is lavapipe's subgroup. At 256 bits it also has matrix units.
test-lavapipe-%: mesa
	VK_DRIVER_FILES=$(abspath $(MESA))/icd.json LP_NATIVE_VECTOR_WIDTH=$* $(KERNEL_TESTS)

test-swiftshader: $(SWIFTSHADER)/icd.json
	VK_DRIVER_FILES=$(abspath $(SWIFTSHADER))/icd.json $(KERNEL_TESTS)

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
	for target in $(FUZZ_TARGETS); do \
	    $(BUILD)/tools/bin/cargo-fuzz run --sanitizer none $$target -- -timeout=10 -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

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
