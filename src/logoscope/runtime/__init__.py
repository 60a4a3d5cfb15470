"""Running ONNX weights."""
