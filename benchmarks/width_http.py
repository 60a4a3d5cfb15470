"""The HTTP side of width.py. Each function gets a client, a gallery's id and the command's arguments, and returns
the requests to be timed."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_AT_ONCE = 3  # as the web app uploads
_MOST_SCENES = 24


def _together(send, items):
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(send, items))


def _search(client, gallery, folder: Path) -> str:
    path = f"/jobs/{client.post('/jobs', json={'gallery': gallery}).json()['id']}"
    _together(
        lambda file: client.post(f"{path}/files", params={"name": file.name}, content=file.read_bytes()),
        folder.iterdir(),
    )
    client.post(f"{path}/start")
    while (status := client.get(path).json())["state"] in ("queued", "running"):
        time.sleep(0.1)
    if status["state"] != "done":
        raise RuntimeError(status["error"])
    return path


def job(client, gallery, _, folder):
    return lambda: client.get(f"{_search(client, gallery, folder)}/downloads/detections.jsonl")


def each_photo(client, gallery, _, folder):
    path = f"/galleries/{gallery}/find"
    return lambda: _together(lambda file: client.post(path, files={"file": file.read_bytes()}), folder.iterdir())


def enroll(client, _, folder):
    key = client.post("/galleries", json={"name": "new"}).json()["id"]
    files = [("files", (file.name, file.read_bytes())) for file in folder.iterdir()]
    return lambda: client.post(f"/galleries/{key}/logos", files=files)


def report(client, gallery, _, folder):
    path = _search(client, gallery, folder)
    return lambda: client.get(f"{path}/downloads/report.html")


def synthesise(client, _, folder, count):
    queries = [{"seed": done, "count": min(_MOST_SCENES, count - done)} for done in range(0, count, _MOST_SCENES)]
    files = {"file": min(folder.iterdir()).read_bytes()}
    return lambda: _together(lambda query: client.post("/synthesise", params=query, files=files), queries)


def generate(client, _, count):
    return lambda: _together(
        lambda links: client.get(links["png"].removeprefix("/api")),
        client.get("/generate", params={"count": count}).json(),
    )
