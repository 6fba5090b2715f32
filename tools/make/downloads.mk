# The tools that the jobs need beyond the system's packages. Each is downloaded once, into the build folder.

RUST_VERSION = $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
# $(call rust_std,FOLDER,TARGET) gets the installed compiler's standard library for another target.
rust_std = micromamba create --yes --quiet --prefix $(abspath $(1)) --channel conda-forge \
    rust-std-$(2)=$(word 2,$(shell rustc --version))

.PHONY: downloads venv webgpu mesa ffmpeg micromamba

# All of the tools that .ci/run uses.
downloads: venv webgpu mesa ffmpeg onnxruntime-headers
downloads: $(SWIFTSHADER)/icd.json $(CROSS)/installed $(WINDOWS_TOOLS)/installed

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
