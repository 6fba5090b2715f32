# Windows, aarch64 and macOS, as far as an x86-64 Linux machine can check them.

CROSS_TARGETS = aarch64-apple-darwin

.PHONY: windows test-windows test-aarch64 cross

windows: $(WINDOWS_TOOLS)/installed
	WINDOWS_TOOLS=$(abspath $(WINDOWS_TOOLS)) \
	    tools/windows/build.sh $(WINDOWS) "$(abspath $(wildcard $(WPT)))" $(CMAKE_FLAGS)

test-windows: windows mesa
	WINDOWS_TOOLS=$(abspath $(WINDOWS_TOOLS)) WINE_DIR=$(abspath $(WINDOWS_TOOLS))/wine \
	    VK_DRIVER_FILES=$(abspath $(MESA))/icd.json tools/windows/wine.sh serve tools/windows/test.sh $(WINDOWS)

# With the oldest supported Rust, whose standard library conda-forge has for this target.
test-aarch64: $(AARCH64)/rust/bin/cargo
	@tools/setup.sh build aarch64
	tools/test-aarch64.sh $(abspath $(AARCH64))

# With the oldest supported Rust, which this also checks. Nothing is linked, so it needs no SDK.
cross: $(CROSS)/installed
	RUSTC=$(abspath $(CROSS))/bin/rustc $(CROSS)/bin/cargo check --locked --workspace --target-dir target/cross \
	    $(addprefix --target ,$(CROSS_TARGETS))
