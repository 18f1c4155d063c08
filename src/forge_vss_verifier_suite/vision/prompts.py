"""What the judge is asked. A change to any of these needs new cassettes."""

import json
from collections.abc import Iterable

DEFAULT_LABELS = (
    *("neutral", "happy", "sad", "angry", "surprised"),
    *("afraid", "disgusted", "thinking", "skeptical", "amused"),
)

_REPLY_FORM = """\
The frames are numbered from 1. Answer with JSON alone, in this form:

{"issues": [{"severity": "warning" or "error", "where": "frame N, and where in it", "what": "one sentence"}]}

If you find no fault, answer {"issues": []}.
"""

FOOTAGE_PROMPT = f"""\
These are frames from one machine-generated video, in order. They lie some way apart, so movement and cuts \
between them are not faults, and neither are style, blur from motion or grain. Look for what could not be so:

- a body with parts missing, repeated or fused, or a face that has melted;
- things that pass through each other, or hang in the air with no support;
- a person or object that becomes another, splits or vanishes within one shot;
- shadows or reflections that do not fit what casts them;
- a frame that is blank, smeared, torn or broken into blocks.

Report only what you can see. Use "error" for a fault that any viewer would notice, and "warning" otherwise.
{_REPLY_FORM}"""


def review_prompt(prompt: str) -> str:
    """The caller's prompt, with the form of the reply added unless it gives that itself."""
    return prompt if '"issues"' in prompt else f"{prompt.rstrip()}\n\n{_REPLY_FORM}"


def emotion_prompt(labels: Iterable[str]) -> str:
    """Ask which one of `labels` a face shows.

    >>> "happy" in emotion_prompt(["neutral", "happy"])
    True
    """
    return (
        "Look at the main character's face in these frames. Which one of these emotions does it show?\n\n"
        f"{', '.join(labels)}\n\n"
        "Answer with that label alone, spelt as above. If no face can be seen, answer with a question mark."
    )


def legibility_prompt(text: str) -> str:
    """Ask how well a mouth's movement reads as `text`."""
    return (
        "These frames follow each other closely, and show a character meant to be saying this line:\n\n"
        f"{json.dumps(text, ensure_ascii=False)}\n\n"
        "There is no sound. From the mouth alone, rate how well the movement reads as that line: 1 if the "
        "mouth is still, hidden or unrelated to it, 3 if it moves like speech but fits any words, 5 if its "
        "shapes follow the sounds of the line. Answer with JSON alone, in this form:\n\n"
        '{"legibility": a whole number from 1 to 5, "heard": "the words that you could read from the lips"}'
    )
