"""A job as the index of its files."""

from logoscope.index.store import Index


def test_a_job_takes_another_brand_and_answers_another_gallery(client, gallery, examples, tmp_path):
    own = client.ok("POST", "/galleries", json={"name": "Own"})["id"]

    def add(name):
        client.ok("POST", f"/galleries/{own}/logos", files={"files": (name, (examples / "logos" / name).read_bytes())})

    def hits(job):
        assert client.wait(job)["state"] == "done"
        listed = client.ok("GET", f"/jobs/{job}/results", params={"show": "hits"})["results"]
        return {(one["source"], hit["brand"]): (one["number"], hit) for one in listed for hit in one["detections"]}

    def shards(job):
        folder = tmp_path / "data/jobs" / job / "run/.index"
        return {(folder / name).stat().st_ino for name in Index(folder).catalogue.shards}

    add("zumbrik.svg")
    first = client.draft(own, {path.name: path.read_bytes() for path in (examples / "photos").iterdir()})
    client.ok("POST", f"/jobs/{first}/start")
    before = hits(first)
    key, (number, hit) = next(iter(before.items()))
    client.ok("PUT", f"/jobs/{first}/results/{number}/hits/{hit['number']}/decision", json={"verdict": "accepted"})

    add("velquo.svg")
    after = hits(second := client.ok("POST", f"/jobs/{first}/repeat")["id"])
    assert {brand for _, brand in after} == {"velquo", "zumbrik"} and before.keys() <= after.keys()
    assert after[key][1]["verdict"] == hits(first)[key][1]["verdict"] == "accepted"
    assert shards(second) == shards(first)

    asked = client.ok("POST", f"/jobs/{second}/ask", json={"gallery": gallery, "expand": True})["id"]
    assert {brand for _, brand in hits(asked)} == {"tolmivo", "velquo", "zumbrik"}
    assert shards(asked) == shards(first)
