"""Labelled data sets in COCO, VOC, YOLO and LogoDet-3K layout."""
