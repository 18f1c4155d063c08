"""Stock transformers DETR with GenEval's rule for counting. As a program, it counts in one file."""

import sys
from collections import Counter

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForObjectDetection

NAME = "facebook/detr-resnet-50"


class StockDetr:
    def __init__(self) -> None:
        self.processor = AutoImageProcessor.from_pretrained(NAME)
        self.model = AutoModelForObjectDetection.from_pretrained(NAME).eval()

    def count(self, image: object) -> Counter[str]:
        with torch.inference_mode():
            outputs = self.model(**self.processor(images=image, return_tensors="pt"))
        (found,) = self.processor.post_process_object_detection(outputs, threshold=0.9)
        return Counter(self.model.config.id2label[label] for label in found["labels"].tolist())


if __name__ == "__main__":
    print(StockDetr().count(Image.open(sys.argv[1]).convert("RGB")))
