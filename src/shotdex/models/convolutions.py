"""Rewrite a model's 8-bit matrix products as 1 x 1 convolutions, which give the same sums.

On a processor with AVX2 and nothing newer, OpenVINO has a tuned kernel only for the second, and
that is twice as fast.
"""

from typing import Any

import numpy as np
import openvino.opset13 as op


def uses_untuned_products(compiled: Any) -> bool:
    details = (node.get_rt_info() for node in compiled.get_runtime_model().get_ops())
    kernels = ((d["layerType"].astype(str), d["primitiveType"].astype(str)) for d in details)
    return ("FullyConnected", "jit_gemm_I8") in kernels


def with_convolutions(model: Any) -> Any:
    for node in model.get_ordered_ops():
        if node.get_type_name() == "MatMul" and _is_8_bit_layer(node):
            node.output(0).replace(_convolution(node).output(0))
    model.validate_nodes_and_infer_types()
    return model


def _is_8_bit_layer(product: Any) -> bool:
    """(1, tokens, inputs) quantised as a whole, times (outputs, inputs) scaled whole numbers."""
    values, weights = product.input_values()
    return (
        values.get_node().get_type_name() == "FakeQuantize"
        and len(values.partial_shape) == 3
        and weights.get_node().get_type_name() == "Multiply"
        and len(weights.partial_shape) == 2
        and product.get_attributes() == {"transpose_a": False, "transpose_b": True}
    )


def _convolution(product: Any) -> Any:
    quantiser, scaled = (value.get_node() for value in product.input_values())
    values, *limits = quantiser.input_values()
    cast, scales = (value.get_node() for value in scaled.input_values())
    whole_numbers = cast.input_value(0).get_node().data
    outputs, inputs = whole_numbers.shape

    def column(array: np.ndarray) -> Any:
        return op.constant(array.reshape(outputs, -1, 1, 1))

    row = op.transpose(op.reshape(values, [1, 1, -1, inputs], False), [0, 3, 1, 2])
    row = op.fake_quantize(row, *limits, quantiser.get_attributes()["levels"])
    kernels = op.multiply(op.convert(column(whole_numbers), np.float32), column(scales.data))
    sums = op.convolution(row, kernels, [1, 1], [0, 0], [0, 0], [1, 1])
    return op.reshape(op.transpose(sums, [0, 2, 3, 1]), [1, -1, outputs], False)
