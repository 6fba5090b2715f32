"""The choice of a graphics API, and of Direct3D's shader compiler."""

import numpy as np
import pytest

import wnn


def negated(context: wnn.Context) -> list[float]:
    builder = wnn.GraphBuilder(context)
    graph = builder.build({"y": -builder.input("x", "float32", [2])})
    return list(graph(x=np.float32([1, -2]))["y"])


def test_a_context_runs_on_the_back_end_that_it_asks_for() -> None:
    present = {adapter.info.backend_type for adapter in wnn.adapters()}
    assert present
    for backend in present:
        assert wnn.create_context(backend=backend).adapter_info.backend_type == backend
    for backend in {"vulkan", "metal", "d3d12"} - present:
        with pytest.raises(wnn.NotSupportedError, match=f"(?i)no adapter has the back end {backend}"):
            wnn.create_context(backend=backend)


def test_the_compiler_applies_to_direct3d_alone() -> None:
    chosen = [wnn.create_context(adapter=adapter) for adapter in wnn.adapters(hlsl_compiler="fxc")]
    assert chosen
    for context in [*chosen, wnn.create_context(hlsl_compiler="fxc")]:
        assert context.hlsl_compiler == ("fxc" if context.adapter_info.backend_type == "d3d12" else None)
        assert negated(context) == [-1, 2]


def test_wrong_settings_are_refused() -> None:
    with pytest.raises(wnn.ArgumentError, match=r"vulkan, metal, d3d12.*not 'opengl'"):
        wnn.create_context(backend="opengl")
    with pytest.raises(wnn.ArgumentError, match="fxc, dxc, not 'glslang'"):
        wnn.create_context(hlsl_compiler="glslang")
    with pytest.raises(wnn.ArgumentError, match=r"dxcPath.*UTF-8"):
        wnn.adapters(dxc_path="\ud800")
    with pytest.raises(wnn.ArgumentError, match=r"to adapters\(\)"):
        wnn.create_context(adapter=wnn.adapters()[0], hlsl_compiler="dxc")
