"""Stock transformers detectors at their defaults. As a program, it counts in one file with DETR."""

import sys
from collections import Counter

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForObjectDetection

NAME = "facebook/detr-resnet-50"


class StockDetr:
    """With GenEval's rule for counting."""

    def __init__(self) -> None:
        self.processor = AutoImageProcessor.from_pretrained(NAME)
        self.model = AutoModelForObjectDetection.from_pretrained(NAME).eval()

    def count(self, image: object) -> Counter[str]:
        with torch.inference_mode():
            outputs = self.model(**self.processor(images=image, return_tensors="pt"))
        (found,) = self.processor.post_process_object_detection(outputs, threshold=0.9)
        return Counter(self.model.config.id2label[label] for label in found["labels"].tolist())


class StockOwlVit:
    """As its model card runs it."""

    def __init__(self) -> None:
        from transformers import OwlViTForObjectDetection, OwlViTProcessor

        self.processor = OwlViTProcessor.from_pretrained("google/owlvit-base-patch32")
        self.model = OwlViTForObjectDetection.from_pretrained("google/owlvit-base-patch32").eval()

    def count(self, image: object, label: str) -> int:
        with torch.inference_mode():
            outputs = self.model(
                **self.processor(text=[[f"a photo of a {label}"]], images=image, return_tensors="pt")
            )
        (found,) = self.processor.post_process_grounded_object_detection(outputs, threshold=0.1)
        return len(found["boxes"])


if __name__ == "__main__":
    print(StockDetr().count(Image.open(sys.argv[1]).convert("RGB")))
