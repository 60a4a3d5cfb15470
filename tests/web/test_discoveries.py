import json


def test_look_alikes_in_a_gallery(client, gallery, examples):
    path, logo = f"/galleries/{gallery}/similar", (examples / "logos" / "zumbrik.svg").read_bytes()
    found = client.ok("POST", path, files={"file": ("draft.svg", logo)}, params={"top": 2})
    assert [found["compared"], len(found["marks"]), found["marks"][0]["brand"]] == [3, 2, "zumbrik"]
    assert "no legal opinion" in found["caveat"]
    assert client.get(f"/api/galleries/{gallery}/references/{found['marks'][0]['reference']}").is_success
    status, cause = client.refusal("POST", path, files={"file": ("draft.png", b"no")})
    assert status == 422 and cause.startswith("draft.png: ")


def test_groups_are_named_merged_dismissed_and_enrolled(start, recurring):
    def hits(client):
        lines = client.get(f"/api{path}/detections.jsonl").text.splitlines()
        return {hit["brand"] for line in lines for hit in json.loads(line)["detections"]}

    with start() as client:
        gallery = client.ok("POST", "/galleries", json={"name": "Empty"})["id"]
        job = client.ok("POST", "/discoveries", json={"gallery": gallery})["id"]
        path = f"/discoveries/{job}"
        for file in sorted(recurring.iterdir()):
            client.ok("POST", f"/jobs/{job}/files", params={"name": file.name}, content=file.read_bytes())
        assert client.refusal("GET", f"{path}/groups")[0] == 409
        client.ok("POST", f"/jobs/{job}/start")
        assert client.wait(job)["state"] == "done"
        found = client.ok("GET", f"{path}/groups")["groups"]
        first, second = (next(group for group in found if group["reach"] == reach) for reach in (5, 4))
        one, other = (f"{path}/groups/{group['number']}" for group in (first, second))
        assert client.get(first["crops"][0]).content.startswith(b"\x89PNG")

        client.ok("PATCH", one, json={"name": "Mine"})
        merged = client.ok("PATCH", other, json={"name": "mine"})["groups"][0]
        assert (merged["name"], merged["reach"], merged["parts"]) == ("Mine", 9, 2)
        assert client.ok("POST", f"{one}/reset")["groups"] == found
        client.ok("PATCH", one, json={"name": "Mine"})
        client.ok("PATCH", other, json={"dismissed": True})
        assert client.refusal("PATCH", f"{path}/groups/99", json={"name": "x"})[0] == 404

    with start() as client:
        assert "Mine" in hits(client) and hits(client).isdisjoint({first["name"], second["name"]})
        assert [group["name"] for group in client.ok("POST", f"{one}/enrol")["groups"] if group["enrolled"]] == ["Mine"]
        assert client.ok("GET", f"/galleries/{gallery}")["brands"] == ["Mine"]
        search = client.ok("POST", f"/jobs/{job}/repeat")
        assert (search["discovers"], search["brands"], search["files"]) == (False, ["Mine"], 9)
        assert client.refusal("GET", f"/discoveries/{search['id']}/groups")[0] == 404
        again = client.ok("POST", "/discoveries", json={"gallery": gallery, "files_of": search["id"]})["id"]
        client.ok("POST", f"/jobs/{again}/start")
        assert client.wait(again)["state"] == client.wait(search["id"])["state"] == "done"
        known = client.ok("GET", f"/discoveries/{again}/groups")["groups"][0]
        assert (known["name"], known["kind"], known["reach"]) == ("Mine", "known", 5)
