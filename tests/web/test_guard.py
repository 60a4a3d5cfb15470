import pytest

from logoscope.web.guard import Limits

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.ok("GET", "/health", headers={"Host": host, "Origin": f"http://{host}"})["status"] == "ok"


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:8000", "127.0.0.1.other.example", ""])
def test_other_host_names_are_refused(client, host):
    assert [client.get(path, headers={"Host": host}).status_code for path in ("/", "/api/jobs")] == [403, 403]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_only_link_to_the_front_page(client, headers):
    assert client.refusal("POST", "/galleries", json={"name": "x"}, headers=headers)[0] == 403
    assert client.refusal("GET", "/generate/1.png", headers=headers)[0] == 403
    assert client.ok("GET", "/galleries") == []
    page = client.get("/", headers=headers)
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert page.status_code == 200


def test_a_token_is_needed_for_every_route_of_the_api(start):
    with start(token=TOKEN) as client:
        for path, methods in client.get("/openapi.json").json()["paths"].items():
            for method in methods:
                assert client.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.refusal("GET", "/jobs") == (401, "the access token is missing or wrong")
        signed_in = client.post("/api/session", headers={"Authorization": f"Bearer {TOKEN}"})
        assert "HttpOnly" in signed_in.headers["Set-Cookie"]
        assert client.ok("GET", "/jobs") == []


@pytest.mark.parametrize(
    ("options", "cause"), [(("--host", "machine.example"), "LOGOSCOPE_TOKEN"), (("--token", "short"), "16 characters")]
)
def test_serve_refuses_unsafe_settings_before_it_listens(cli, tmp_path, monkeypatch, options, cause):
    monkeypatch.delenv("LOGOSCOPE_TOKEN", raising=False)
    monkeypatch.setattr("logoscope.web.server._listen", lambda *_: pytest.fail("it listened"))
    outcome = cli("serve", "--data", tmp_path / "data", *options)
    assert outcome.code == 2
    assert cause in outcome.err


def test_uploads_past_the_limit_are_refused_and_leave_nothing(start, finished_job, tmp_path):
    with start(limits=Limits(job_file=5000, form=5000)) as client:
        jobs = client.app.state.workspace.jobs
        job = finished_job(client.app.state.workspace)
        jobs.shelf.put(jobs.get(job).model_copy(update={"state": "draft"}))
        too_large = 413, "the upload is larger than the limit of 0.005 MB"
        assert client.refusal("POST", "/preview", files={"file": bytes(6000)}) == too_large
        for body in (bytes(6000), iter([bytes(3000)] * 2)):  # with and without a declared length
            assert client.refusal("POST", f"/jobs/{job}/files?name=large.jpg", content=body) == too_large
    assert not list(tmp_path.rglob("large.jpg"))
