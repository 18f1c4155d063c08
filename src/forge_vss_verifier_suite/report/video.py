"""A video's result as a few coloured lines."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..domain.video import VideoResult, seconds
from .terminal import COLOURS, plain, short_id
from .text import plural

_STYLES = {"error": "bold red", "warning": "bold yellow", "info": "dim"}


def print_video(result: VideoResult, console: Console | None = None) -> None:
    """Say what was found, and what was and was not checked."""
    console = console or Console()
    badge = Text(f" {result['verdict']} ", f"bold reverse {COLOURS[result['verdict']]}")
    console.print(badge, plain(result["video_path"], "bold"), soft_wrap=True)
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for finding in result["findings"]:
        where = finding["ir_path"].partition(":")[2]
        words = finding["description"] + (where and f" ({where})")
        severity = "error" if words == result.get("message") else finding["severity"]
        table.add_row(plain(f" {severity}", _STYLES[severity]), plain(words))
    for fix in dict.fromkeys(filter(None, (finding["suggested_fix"] for finding in result["findings"]))):
        table.add_row(Text(" to do", "dim"), plain(fix, "dim"))
    for mark, words in _coverage(result):
        table.add_row(Text(f" {mark}", "dim"), plain(words))
    console.print(table)
    receipt = result["audit_receipt_id"]
    notes = [f"score {result['score']:.2f}"] if result["video"] and "score" in result else []
    notes += [
        f"{result['latency_ms'] / 1000:.2f} s",
        f"receipt {short_id(receipt)}" if receipt else "no receipt",
    ]
    console.print(plain(f" {', '.join(notes)}", "dim"))


def _coverage(result: VideoResult) -> list[tuple[str, str]]:
    if (video := result["video"]) is None:
        return []
    extent = f"{video['width']} x {video['height']}, {seconds(video['duration_s'])}"
    lines = [
        ("checked", f"{plural(video['frames'], 'frame')} ({extent}) for broken, flashing and frozen ones.")
    ]
    for check in result.get("checks", ()):
        lines.append(("advisory" if check.get("advisory") else "checked", check["message"]))
    if "judge" in result["checked"]:
        lines.append(("checked", f"The sampled frames, by {result['models'][-1]}."))
    if len(lines) == 1 and not result.get("unchecked"):
        lines.append(
            ("not checked", "What the frames show: that takes --prompt, --count, --relation or --judge.")
        )
    return lines
