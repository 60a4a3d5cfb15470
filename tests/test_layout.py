import ast
import subprocess
import sys
from pathlib import Path

import logoscope

ORDER = (
    "core media datasets runtime recognition synthesis detector generator metrics training search index review"
    " evaluation exposure web cli"
)
PACKAGE = Path(logoscope.__file__).parent


def test_imports_run_one_way():
    rank = {name: index for index, name in enumerate(ORDER.split())}
    backwards = [
        (path.name, node.module)
        for path in PACKAGE.glob("*/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith("logoscope.")
        and rank[node.module.split(".")[1]] > rank[path.relative_to(PACKAGE).parts[0]]
    ]
    assert backwards == []


def test_find_needs_no_pytorch_no_network_and_no_telemetry(examples, tmp_path):
    program = """
import sys
def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("a connection was tried")
sys.addaudithook(refuse_network)
import logoscope
assert any(result.detections for result in logoscope.find(*sys.argv[1:]))
print(*{name.split(".")[0] for name in sys.modules})
"""
    arguments = examples / "logos", examples / "photos", tmp_path
    loaded = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True)
    assert {"torch", "onnxruntime", "openvino_telemetry", "fsspec", "ray", "unittest"}.isdisjoint(loaded.stdout.split())


def test_the_packaged_weights_stay_within_their_limits():
    sizes = [path.stat().st_size for path in (PACKAGE / "weights").rglob("*.*")]
    assert sum(sizes) < 160e6 and max(sizes) < 95e6
