"""Embed the captions that tell drawings from photographs: `python -m training.style`."""

import numpy as np

from forge_vss_verifier_suite.models import siglip
from forge_vss_verifier_suite.models.networks import Networks
from forge_vss_verifier_suite.observe.style import CAPTIONS, CAPTIONS_FILE

if __name__ == "__main__":
    np.save(CAPTIONS_FILE, siglip.embed_texts(Networks(), CAPTIONS).astype(np.float16))
