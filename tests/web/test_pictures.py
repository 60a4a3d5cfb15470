import base64
import io

from PIL import Image

from logoscope.generator.named.sampling import NamedGenerator
from logoscope.generator.sampling import LogoGenerator


def test_generated_logos_are_those_of_the_python_api(client):
    links = client.ok("GET", "/generate?count=2&seed=3")
    samples = list(LogoGenerator().samples(2, seed=3))
    assert [client.get(one["png"]).content for one in links] == [sample.png() for sample in samples]
    assert client.get(links[0]["svg"], params={"transparent": True}).text == samples[0].svg(True)
    relatives = client.ok("GET", "/generate", params={"count": 2, "like": links[0]["number"]})
    assert len({client.get(one["png"]).content for one in [links[0], *relatives]}) == 3
    assert client.refusal("GET", "/generate/1.png?size=100000")[0] == 422


def test_named_logos_follow_the_controls_and_a_picked_variation(client, examples):
    logo = examples / "logos" / "zumbrik.svg"
    style = client.ok("POST", "/generate/style", files={"file": ("a.svg", logo.read_bytes())})["style"]
    wish = {"text": "Salt & Æther", "wildness": 0.8, "symmetry": False, "ornament": True, "style": style, "count": 1}
    generator = NamedGenerator("Salt & Æther", None, None, 0.8, False, logo, ornament=True)
    (link,) = client.ok("GET", "/generate", params=wish)
    assert client.get(link["svg"]).text == generator.sample(0).svg()
    (link,) = client.ok("GET", "/generate", params={**wish, "like": 5, "variation": 2})
    assert client.get(link["svg"]).text == generator.descendant(5, [2_000_000, 0]).svg()
    for query, cause in (("text=Ария", "cyrillic"), ("text=a&style=x", "the style"), ("wildness=1", "need a text")):
        status, detail = client.refusal("GET", f"/generate?{query}")
        assert (status, cause in detail) == (422, True)
    assert client.refusal("POST", "/generate/style", files={"file": ("a.png", b"")})[1] == "a.png: the file is empty"


def test_a_favourite_is_kept_once_with_its_pictures(client):
    pick = {"number": 3, "text": "Ash", "variation": [1]}
    kept = client.ok("POST", "/favourites", json=pick)
    assert client.ok("POST", "/favourites", json=pick) == kept
    assert client.ok("GET", "/favourites") == [kept]
    drawn = client.get("/api/generate/3.svg?text=Ash&variation=1&size=2048&transparent=true").text
    assert client.get(kept["svg"], params={"transparent": True}).text == drawn
    undo = client.delete(f"/api/favourites/{kept['id']}?undoable=true").headers["Undo"]
    assert client.refusal("GET", kept["png"].removeprefix("/api"))[0] == 404
    client.post(f"/api/undo/{undo}")
    assert client.get(kept["png"]).content.startswith(b"\x89PNG")


def test_scenes_show_the_uploaded_logo(client, examples):
    files = {"file": ("a.svg", (examples / "logos" / "zumbrik.svg").read_bytes())}
    (scene,) = client.ok("POST", "/synthesise?count=1", files=files)
    picture = Image.open(io.BytesIO(base64.b64decode(scene["picture"].partition(",")[2])))
    assert picture.size == (scene["width"], scene["height"])
    assert scene["boxes"]
    assert client.refusal("POST", "/synthesise", files={"file": ("a.png", b"")}) == (422, "a.png: the file is empty")


def test_a_preview_is_upright_and_tells_the_full_size(client):
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("CMYK", (2400, 300)).save(photo, "JPEG", exif=exif)
    response = client.post("/api/preview", files={"file": photo.getvalue()})
    assert Image.open(io.BytesIO(response.content)).size == (250, 2000)
    assert (response.headers["Picture-Width"], response.headers["Picture-Height"]) == ("300", "2400")
