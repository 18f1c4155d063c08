"""Results with known geometry, for tests of what is drawn and printed from them."""

from forge_vss_verifier_suite.domain.errors import ReportableError
from forge_vss_verifier_suite.domain.outcomes import Findings
from forge_vss_verifier_suite.request import make_request
from forge_vss_verifier_suite.suite.assembly import suite_result
from forge_vss_verifier_suite.suite.running import Run


def result_of(size=(1000, 750), *, path="a.png", sha256=None, frames=1, **found: Findings | ReportableError):
    origin = {
        "format_version": 1,
        "image_path": path,
        "image_sha256": sha256,
        "image": {"width": size[0], "height": size[1], "frames": frames, "frame_used": frames // 2},
        "fingerprint": "f",
        "audit_receipt_id": "vss_verify_" + "0123456789abcdef" * 4,
    }
    runs = {name: Run(findings, 0.1) for name, findings in found.items()}
    return suite_result(make_request(verifiers=list(found)), runs, origin, 0.1)
