"""OpenVINO, imported with its usage reporting off. Take `ov` and `ops` from here and nowhere else."""

import os
import sys

# OpenVINO's converter reports to Google Analytics as it is imported. Without this module it uses a stub.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["ops", "ov"]
