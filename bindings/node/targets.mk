# make node       the Node package, in bindings/node/dist; WEBNN_LIBRARY= names a library that is built already
# make node-pack  the file of `npm pack`, in build/
# make node-lint  eslint, prettier and tsc
# make node-test  its tests, which download ResNet-18 and MiniLM
# make node-example  ranks sentences with Transformers.js
# make node-wpt WPT_CHECKOUT=FOLDER  runs WPT's own files; NODE_WPT=--help lists the options

NODE_PACKAGE = bindings/node
NODE_OBJECTS = $(BUILD)/node/objects
NODE_TOOLCHAIN = $(abspath $(BUILD))/node/toolchain
NODE_WPT ?=
WEBNN_LIBRARY ?=

# The system's Node serves if it is 20.19 or later, and has npm. Otherwise conda-forge's does.
# Only recipes may use these three: in a list of prerequisites, they would start Node in every run of make.
NODE_IS_USABLE = $(shell command -v npm >/dev/null && node -p 'process.features.require_module' 2>/dev/null)
NODE_INSTALLED = $(if $(filter true,$(NODE_IS_USABLE)),,$(NODE_TOOLCHAIN)/bin/node)
IN_NODE_PACKAGE = cd $(NODE_PACKAGE) && PATH="$(if $(NODE_INSTALLED),$(NODE_TOOLCHAIN)/bin:)$$PATH"

# Node's names for the system and the processor.
NODE_SYSTEM := $(shell uname -s | tr A-Z a-z)
NODE_NATIVE := $(NODE_PACKAGE)/dist/$(NODE_SYSTEM)-$(shell uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
NODE_MAJOR := $(shell sed -n 's/^version = "\([0-9]*\).*/\1/p' Cargo.toml)
ifeq ($(NODE_SYSTEM),darwin)
NODE_SONAME = libwebnn.$(NODE_MAJOR).dylib
NODE_LDFLAGS = -undefined dynamic_lookup -Wl,-rpath,@loader_path
else
NODE_SONAME = libwebnn.so.$(NODE_MAJOR)
# Node closes an addon before its worker's thread ends, which then runs a destructor of the addon's.
NODE_LDFLAGS = -s -Wl,-z,nodelete '-Wl,-rpath,$$ORIGIN'
endif
NODE_LIBRARY = $(or $(WEBNN_LIBRARY),$(BUILD)/$(NODE_SONAME))
NODE_CXXFLAGS = -std=c++20 -O1 -fPIC -pthread -fvisibility=hidden -Wall -Wextra -DNAPI_VERSION=8 -Iinclude \
    -isystem $(NODE_PACKAGE)/node_modules/node-api-headers/include

NODE_MODULES = $(NODE_PACKAGE)/node_modules/.package-lock.json
NODE_GENERATED = $(NODE_PACKAGE)/native/generated/operators.cpp
NODE_SOURCES = $(wildcard $(NODE_PACKAGE)/native/*.cpp) $(NODE_GENERATED)

.PHONY: node node-always node-clean node-example node-library node-lint node-pack node-test node-toolchain node-wpt

node: node-library
	@$(MAKE) -j $(JOBS) $(NODE_NATIVE)/webnn.node $(NODE_PACKAGE)/dist/index.js
	@cp LICENSE-* $(NODE_PACKAGE)/dist

node-library:
	@tools/setup.sh build run
	$(if $(WEBNN_LIBRARY),,@$(MAKE) all)

node-pack: node
	$(IN_NODE_PACKAGE) npm pack --ignore-scripts --loglevel warn --pack-destination $(abspath $(BUILD))

node-lint: $(NODE_GENERATED)
	$(IN_NODE_PACKAGE) npm run lint

# Dawn refuses Debian's lavapipe.
node-test: node venv $(filter mesa,$(DRIVER))
	$(PYTHON) tools/models.py $(MODELS) resnet18 minilm
	$(IN_NODE_PACKAGE) $(ON_DRIVER) WEBNN_MODELS=$(abspath $(MODELS)) npm test

node-wpt: node
	$(if $(WPT_CHECKOUT),,$(error Name a checkout of web-platform-tests: make node-wpt WPT_CHECKOUT=FOLDER))
	$(IN_NODE_PACKAGE) node wpt/run.js "$(abspath $(WPT_CHECKOUT))" $(NODE_WPT)

node-example: node
	$(IN_NODE_PACKAGE) npm install --prefix examples/transformers --no-audit --no-fund --loglevel error
	$(IN_NODE_PACKAGE) node examples/transformers/search.js

clean: node-clean

node-clean:
	cd $(NODE_PACKAGE) && rm -rf dist native/generated src/generated node_modules examples/*/node_modules

node-toolchain:
	@$(if $(NODE_INSTALLED),$(MAKE) --silent $(NODE_INSTALLED))

$(NODE_TOOLCHAIN)/bin/node: | micromamba
	micromamba create --yes --quiet --prefix $(NODE_TOOLCHAIN) --channel conda-forge nodejs=24

$(NODE_MODULES): $(NODE_PACKAGE)/package-lock.json | node-toolchain
	$(IN_NODE_PACKAGE) npm ci --include dev --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

$(NODE_GENERATED): include/webnn.json $(wildcard $(NODE_PACKAGE)/scripts/*.js) $(NODE_MODULES)
	$(IN_NODE_PACKAGE) node scripts/generate.js

$(NODE_PACKAGE)/dist/index.js: $(wildcard $(NODE_PACKAGE)/src/*.ts) $(NODE_PACKAGE)/tsconfig.json $(NODE_GENERATED)
	$(IN_NODE_PACKAGE) npx tsc --noEmitOnError

$(NODE_OBJECTS)/%.o: $(NODE_PACKAGE)/native/%.cpp $(wildcard $(NODE_PACKAGE)/native/*.hpp) $(NODE_GENERATED)
	@mkdir -p $(@D)
	$(CXX) $(NODE_CXXFLAGS) $(CXXFLAGS) -c $< -o $@

# The contents decide whether this is up to date, since WEBNN_LIBRARY may name an older file than last time.
$(NODE_NATIVE)/$(NODE_SONAME): $(NODE_LIBRARY) node-always
	@mkdir -p $(@D) && strip -x -o $@.new $<
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(NODE_NATIVE)/webnn.node: $(NODE_SOURCES:$(NODE_PACKAGE)/native/%.cpp=$(NODE_OBJECTS)/%.o) $(NODE_NATIVE)/$(NODE_SONAME)
	$(CXX) -shared -pthread $^ $(NODE_LDFLAGS) $(LDFLAGS) -o $@
