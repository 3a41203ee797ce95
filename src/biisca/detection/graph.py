"""Running a model's ONNX graph."""

from collections.abc import Sequence
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from biisca.errors import BiiscaError
from biisca.text.tokens import Indices

INPUTS = ("context", "reply")
# Each attention vector is named after the text that it lies over, and the direction of the other text's summary.
ATTENTION = ("context_forward", "context_backward", "reply_forward", "reply_backward")
OUTPUTS = ("logit", "features", *ATTENTION)

SLOW_FUSIONS = ["SkipLayerNormFusion"]  # on a CPU, its kernel takes several times as long as the two that it replaces
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class Graph:
    """One session that many threads may call. Each call keeps to its own thread, which wastes the least."""

    def __init__(self, onnx: bytes, device: str = "cpu") -> None:
        if device not in _PROVIDERS:
            raise BiiscaError(f"The device is cpu or cuda, not {device!r}.")
        if _PROVIDERS[device] not in onnxruntime.get_available_providers():
            raise BiiscaError("This ONNX Runtime offers no GPU. Install onnxruntime-gpu in its place, or use the CPU.")
        onnxruntime.disable_telemetry_events()  # for programs that imported it before biisca
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of input
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(
                onnx, options, providers=[_PROVIDERS[device]], disabled_optimizers=SLOW_FUSIONS
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base class
            raise BiiscaError(f"ONNX Runtime cannot load the model: {str(error).splitlines()[0]}") from error
        self.feature_count: int = self._session.get_outputs()[OUTPUTS.index("features")].shape[1]

    def run(self, batch: tuple[Indices, Indices], outputs: Sequence[str]) -> list[NDArray[Any]]:
        """The named outputs for a batch of (context, reply) ids."""
        return list(self._session.run(outputs, dict(zip(INPUTS, batch, strict=True))))
