"""A real `logoscope serve` with a token, behind a TLS proxy on loopback, which is killed in the middle of a video."""

import http.client
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import psutil
from PIL import Image
from playwright.sync_api import expect

TOKEN = "a-token-for-these-tests"


class Proxy(BaseHTTPRequestHandler):
    """Passes on `Host`, as the docs ask, and adds no header."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        behind = http.client.HTTPConnection("127.0.0.1", self.server.behind)
        try:
            behind.request(self.command, self.path, body, dict(self.headers))
            answer = behind.getresponse()
            content = answer.read()
        except (OSError, http.client.HTTPException):
            return self.send_error(502)
        finally:
            behind.close()
        self.send_response_only(answer.status)
        for header in answer.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward


@contextmanager
def tls_proxy(port, folder):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        proxy.behind = port
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def write_video(path, photo):
    with av.open(path, "w") as container, Image.open(photo) as picture:
        stream = container.add_stream("mpeg4", 2, width=256, height=256)
        for turn in range(12):
            container.mux(stream.encode(av.VideoFrame.from_image(picture.resize((256, 256)).rotate(turn))))
        container.mux(stream.encode())


def test_sign_in_search_restart_and_sign_out(visiting, serving, examples, tmp_path):
    write_video(tmp_path / "clip.avi", examples / "photos" / "wall.jpg")
    with serving(tmp_path / "data", TOKEN) as (address, server):
        port = int(address.rpartition(":")[2])
        with tls_proxy(port, tmp_path) as public, visiting(public, ignore_https_errors=True) as page:
            page.get_by_role("dialog").locator("input").fill(TOKEN)
            page.keyboard.press("Enter")
            page.set_input_files("[name=logos]", examples / "logos" / "velquo.svg")
            page.set_input_files("[name=inputs]", tmp_path / "clip.avi")
            (cookie,) = page.context.cookies()
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
            page.get_by_label("Effort").select_option("Fast")
            page.get_by_role("button", name="Search", exact=True).click()
            expect(page.locator(".badge")).to_have_text("Searching")
            while not list(tmp_path.glob("data/jobs/*/run/run.json")):
                assert not page.get_by_text("Failed").count()
            (worker,) = psutil.Process(server.pid).children()
            worker.suspend()  # so that it outlasts the server, with the results folder in its hands
            try:
                server.kill()
                server.wait()
                expect(page.locator("#offline")).to_be_visible()
                with serving(tmp_path / "data", TOKEN, port):
                    expect(page.locator("#offline")).to_be_hidden()
                    worker.resume()
                    expect(page.locator(".badge")).to_have_text("Done")
                    with page.expect_popup() as report:
                        page.get_by_role("link", name="Open report").click()
                    expect(report.value.locator("body")).to_contain_text("clip.avi")
                    page.get_by_role("button", name="Sign out").click()
                    expect(page.get_by_role("dialog", name="Access token")).to_be_visible()
                    assert page.request.get(f"{public}/api/jobs").status == 401
            finally:
                if worker.is_running():
                    worker.kill()
