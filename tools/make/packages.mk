# The archive and the Python package.

# Whether `make package` and `make wheel` link against an old glibc, so that their results run on other machines.
PORTABLE ?= $(shell [ "$$(uname -sm)" = "Linux x86_64" ] && command -v micromamba >/dev/null && echo yes)
PORTABLE_BUILD = $(BUILD)/portable
SYSROOT = $(abspath $(GLIBC))/x86_64-conda-linux-gnu/sysroot
GLIBC_FLAGS = --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -Wl,--allow-shlib-undefined
# The first two are those of .cargo/config.toml, which Cargo ignores once it is given others.
PORTABLE_RUST_FLAGS = -Crelro-level=partial -Clink-arg=-Wl,-z,now $(addprefix -Clink-arg=,$(GLIBC_FLAGS))
MAKE_WHEEL = $(PYTHON) -m pip wheel --no-deps --wheel-dir $(BUILD) bindings/python

.PHONY: package wheel portable test-portable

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
	    "-DWEBNN_RUST_FLAGS=$(subst $() ,;,$(PORTABLE_RUST_FLAGS))" $(CMAKE_FLAGS)
	cmake --build $(PORTABLE_BUILD) --target wnn-tool webnn_static_build

test-portable: package wheel mesa
	$(PYTHON) -m pip install --quiet auditwheel
	PYTHON=$(abspath $(PYTHON)) tools/test-portable.sh $(abspath $(BUILD) $(GLIBC) $(MESA)) $(GLIBC_FLAGS)
