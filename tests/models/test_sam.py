import cv2
import numpy as np
import pytest
from PIL import Image

from forge_vss_verifier_suite.domain.geometry import Size
from forge_vss_verifier_suite.models import sam
from forge_vss_verifier_suite.models.networks import Networks


def test_a_box_or_a_point_gives_the_outline_of_the_thing():
    truth = cv2.ellipse(np.zeros((300, 480), np.uint8), (150, 170), (90, 50), 30, 0, 360, 1, -1) > 0
    pixels = np.full((300, 480, 3), (200, 210, 190), np.uint8)
    pixels[truth] = 180, 30, 30
    cv2.circle(pixels, (380, 100), 50, (30, 30, 160), -1)
    networks = Networks()
    encoding = sam.encode(networks, pixels)
    for prompt in ({"box": (0.13, 0.35, 0.5, 0.78)}, {"points": [(0.31, 0.57)], "background": [(0.8, 0.33)]}):
        mask = sam.segment(networks, encoding, **prompt).mask(Size(480, 300))
        assert (mask & truth).sum() / (mask | truth).sum() > 0.93


@pytest.mark.torch
def test_the_graph_matches_transformers(examples):
    import torch
    import transformers

    photo = Image.open(examples / "coffee.jpg").resize((1024, 1024))
    box, point = [280.0, 40.0, 700.0, 780.0], [300.0, 800.0]
    processor = transformers.Sam2Processor.from_pretrained(sam.SAM.repo)
    model = transformers.Sam2Model.from_pretrained(sam.SAM.repo).eval()
    networks = Networks(precision="f32")
    encoding = sam.encode(networks, np.asarray(photo), 1024)
    with torch.no_grad():
        features = model.get_image_embeddings(processor(photo, return_tensors="pt")["pixel_values"])
        for their_prompt, our_prompt in (
            ({"input_boxes": torch.tensor([[box]])}, {"box": np.divide(box, 1024)}),
            ({"input_points": torch.tensor([[[point]]])}, {"points": [np.divide(point, 1024)]}),
        ):
            theirs = model(image_embeddings=features, **their_prompt)
            ours = sam.segment(networks, encoding, **our_prompt)
            assert np.abs(ours.logits[1:] - theirs.pred_masks[0, 0].numpy()).max() < 0.02
            assert ours.quality[1:] == pytest.approx(theirs.iou_scores[0, 0].numpy(), abs=1e-3)
