# What the command line may set, as in `make test JOBS=4`. A job's own options are beside its recipe.

BUILD ?= build
BUILD_TYPE ?= Release
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# WebNN's Web Platform Tests, as JSON.
WPT ?= ../shared/wpt

# Where downloads and other platforms' builds are kept.
VENV ?= $(BUILD)/venv
MODELS ?= $(BUILD)/models
MESA ?= $(BUILD)/mesa
SWIFTSHADER ?= $(BUILD)/swiftshader
WEBGPU ?= $(BUILD)/webgpu
FFMPEG ?= $(BUILD)/ffmpeg
STUB_GPU_DIR ?= $(BUILD)/stub-gpu
WINDOWS ?= $(BUILD)/windows
WINDOWS_TOOLS ?= $(BUILD)/windows-tools
AARCH64 ?= $(BUILD)/aarch64
CROSS ?= $(BUILD)/cross
GLIBC = $(BUILD)/glibc
PYTHON = $(VENV)/bin/python

# What `make bench` runs on: `system` or `mesa` (see `make mesa`). The default is `mesa` on a Linux machine
# that has micromamba and no GPU, unless VK_DRIVER_FILES already selects a driver.
DRIVER ?= $(if $(or $(VK_DRIVER_FILES),$(wildcard /dev/dri/renderD* /dev/nvidia0 /dev/dxg), \
    $(shell [ "$$(uname)" = Linux ] && command -v micromamba >/dev/null || echo no)),system,mesa)
ON_DRIVER = $(if $(filter mesa,$(DRIVER)),VK_DRIVER_FILES=$(abspath $(MESA))/icd.json)

# Without one, as in a container, Mesa prints an error of no consequence.
export XDG_RUNTIME_DIR ?= $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory
