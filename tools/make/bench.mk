# Measurements. docs/performance.md and docs/gpu-report.md describe them.

BENCH ?=
REPORT ?=

.PHONY: bench bench-chat bench-runtime bench-scale bench-sizes bench-wire gpu-report kit

bench: $(VENV)/peers $(filter mesa,$(DRIVER))
	@tools/setup.sh build run
	@$(MAKE) all
	$(ON_DRIVER) $(PYTHON) -m bench \
	    --wnn $(BUILD)/wnn --cache $(MODELS) --output $(BUILD)/bench $(BENCH)
	$(if $(BENCH),,@$(MAKE) --keep-going bench-chat bench-runtime bench-scale bench-sizes bench-wire)

bench-runtime: $(filter mesa,$(DRIVER))
	$(ON_DRIVER) cargo bench --locked --workspace --bench runtime

bench-sizes: venv $(filter mesa,$(DRIVER))
	$(PYTHON) -m bench.sizes $(MODELS)
	$(ON_DRIVER) cargo bench --locked --workspace --bench sizes -- $(abspath $(MODELS))

bench-wire: venv $(filter mesa,$(DRIVER))
	$(ON_DRIVER) cargo bench --locked --workspace --bench wire -- \
	    "$$($(PYTHON) tools/models.py $(abspath $(MODELS)) mobilenetv2)"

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
	$(PYTHON) -m bench.kit.pack $(BUILD) --cache $(MODELS) --cases "$(wildcard $(WPT))"
