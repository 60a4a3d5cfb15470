import json

import pytest
from PIL import Image


@pytest.fixture
def put(tmp_path):
    """Writes a file under `tmp_path`: a picture from (width, height), JSON from a dict or list, or text."""

    def write(name, content=(100, 80), encoding="utf-8", orientation=1):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            exif = Image.Exif()
            exif[0x0112] = orientation
            Image.new("RGB", content, (len(name), sum(name.encode()) % 256, 0)).save(path, exif=exif)
        else:
            path.write_bytes((json.dumps(content) if isinstance(content, dict | list) else content).encode(encoding))
        return path

    return write


@pytest.fixture
def coco():
    """A COCO file's content: one picture and one box, with these changes to them."""

    def content(file_name="a.jpg", size=(100, 80), brand="acme", **box):
        return {
            "images": [{"id": 1, "file_name": file_name, "width": size[0], "height": size[1]}],
            "annotations": [{"id": 9, "image_id": 1, "category_id": 3, "bbox": [10, 20, 30, 40], **box}],
            "categories": [{"id": 3, "name": brand}],
        }

    return content


@pytest.fixture
def voc():
    def content(filename="a.jpg", size=(100, 80), brand="acme", box=(10, 20, 40, 60), extra=""):
        corners = "".join(f"<{k}>{v}</{k}>" for k, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=False))
        return (
            f"<annotation>\r\n<filename>{filename}</filename><size><width>{size[0]}</width><height>{size[1]}</height>"
            f"</size><object><name>{brand}</name>{extra}<bndbox>{corners}</bndbox></object></annotation>"
        )

    return content
