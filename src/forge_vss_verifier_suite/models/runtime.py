"""OpenVINO, imported with its usage reporting off. Take `ov` and `ops` from here and nowhere else."""

import sys

# OpenVINO's converter reports to Google Analytics as it is imported. Without this module it uses a stub.
_TELEMETRY = "openvino_telemetry"
sys.modules.setdefault(_TELEMETRY, None)  # type: ignore[arg-type]
try:
    import openvino as ov
    import openvino.opset13 as ops
finally:
    if sys.modules[_TELEMETRY] is None:
        del sys.modules[_TELEMETRY]

__all__ = ["ops", "ov"]
