"""The ways in which a model gives no answer."""

from typing import Literal


class VisionJudgeError(RuntimeError):
    """The judge was configured, was called, and produced no verdict."""


class CassetteMiss(BaseException):
    """A recorded reply was asked for and there is none.

    It is not an `Exception`, because verifiers report those and carry on: a test that promises to
    spend nothing would then pass having verified nothing.
    """


class UnreadableReply(ValueError):
    """A model answered with something other than a whole reply of the shape that was asked for."""


Fault = Literal["transient", "dead_model", "timeout", "final"]


class CallFailed(Exception):
    """One request to one model failed. `fault` tells the ladder what is worth trying next.

    `give_up` names a part of the request without which the same model may answer.
    """

    def __init__(
        self,
        message: str,
        fault: Fault = "final",
        retry_after_s: float | None = None,
        give_up: str | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after_s = retry_after_s
        self.give_up = give_up
