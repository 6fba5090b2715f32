# make onnxruntime       gets ONNX Runtime's headers, and builds the provider with all else
# make test-onnxruntime  all of the provider's tests, also those that download models; PYTEST= passes options

ONNXRUNTIME = $(BUILD)/onnxruntime
PORTABLE_CXX = $(BUILD)/portable-cxx
PYTEST ?=

.PHONY: onnxruntime onnxruntime-headers test-onnxruntime portable-onnxruntime

onnxruntime: onnxruntime-headers
	@$(MAKE) all

# CMake looks there. They are the oldest that will do, since a provider needs a runtime as new as its headers.
onnxruntime-headers: $(ONNXRUNTIME)/installed

$(ONNXRUNTIME)/installed: | micromamba
	micromamba create --yes --quiet --no-deps --prefix $(abspath $(ONNXRUNTIME)) --channel conda-forge \
	    'onnxruntime-cpp=1.24=*cpu'
	@touch $@

test-onnxruntime: onnxruntime venv $(filter mesa,$(DRIVER))
	SOURCE=$(CURDIR) BUILD=$(abspath $(BUILD)) PYTHON=$(abspath $(PYTHON)) sh c-tests/package/wheel.sh
	$(ON_DRIVER) PYTHONPATH=$(BUILD)/python/site $(PYTHON) -m pytest -p no:cacheprovider bindings/onnxruntime/tests \
	    --models=$(MODELS) $(PYTEST)

ifneq ($(shell command -v micromamba),)
bench wheel: onnxruntime-headers
endif

# For an old glibc the provider needs a C++ library that is built for it too, and then carries that within.
ifeq ($(PORTABLE),yes)
package wheel: portable-onnxruntime

portable: onnxruntime-headers $(PORTABLE_CXX)/installed
portable: override CMAKE_FLAGS += -DWEBNN_ONNXRUNTIME_DIR=$(abspath $(ONNXRUNTIME)) \
    -DCMAKE_CXX_COMPILER=$(abspath $(PORTABLE_CXX))/bin/x86_64-conda-linux-gnu-g++ \
    '-DCMAKE_MODULE_LINKER_FLAGS=-static-libstdc++ -static-libgcc -s'

portable-onnxruntime: portable
	cmake --build $(PORTABLE_BUILD) --target webnn_onnxruntime

# This compiler would put its own folder on the provider's search path. And CMake would answer a change of compiler by
# forgetting its other options, so its cache goes.
$(PORTABLE_CXX)/installed: | micromamba
	micromamba create --yes --quiet --prefix $(abspath $(PORTABLE_CXX)) --channel conda-forge gxx_impl_linux-64=14 \
	    sysroot_linux-64=2.28
	sed -i 's/%{!static:-rpath [^}]*}//' $(PORTABLE_CXX)/lib/gcc/*/*/specs
	rm -f $(PORTABLE_BUILD)/CMakeCache.txt
	@touch $@
endif
