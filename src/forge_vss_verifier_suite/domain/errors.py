"""Failures that become part of a result instead of a traceback."""


class ReportableError(Exception):
    """A failure with a stable `reason` for programs and a message that tells people what to do."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class MediaError(ReportableError):
    """An image or video cannot be read: `image_unreadable`, `image_too_large`, `video_unreadable`."""


class SourceError(ReportableError):
    """A model gave no observation."""


SOURCE_FAILURES = ("weights_missing", "weights_damaged", "model_failed", "timeout", "call_limit")
"""The reasons of a `SourceError` that say a model broke, and nothing about the picture."""
