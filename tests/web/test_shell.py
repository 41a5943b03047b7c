import hashlib
import re

import httpx
import numpy as np
from playwright.sync_api import expect


def test_the_page_is_served_compressed_and_locked_down(embedded_server):
    with httpx.Client(base_url=embedded_server.url) as http:
        reply = http.get("/")
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert reply.headers["cache-control"] == "no-cache"
        script = http.get(re.search(r'src="(/static/app/[^"]+\.js)"', reply.text)[1])
        assert script.headers["content-encoding"] == "gzip"
        assert script.headers["content-type"].startswith("text/javascript")
        assert "immutable" in script.headers["cache-control"]
        assert http.get("/static/app/assets/gone.js").status_code == 404


def test_signing_in_and_out(page, secrets, tolerated, look):
    tolerated.append("401")
    page.goto("/#/jobs")
    look("sign-in")
    for wrong in ("密钥", "not-a-key"):
        page.get_by_label("Key").fill(wrong)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("This key is unknown or revoked.")).to_be_visible()
    expect(page.get_by_label("Key")).to_have_value("")
    page.get_by_label("Key").fill(f" {secrets['viewer']} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Jobs")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert secrets["viewer"] not in page.evaluate("JSON.stringify(localStorage)")


def test_a_link_signs_in_and_leaves_no_key_in_the_address(page, secrets):
    for role in ("viewer", "admin"):
        page.goto(f"/#/?key={secrets[role]}")
        expect(page.get_by_role("banner")).to_contain_text(f"web {role}")
        expect(page).to_have_url(re.compile("/#/start$"))


def test_the_language_is_kept(page, visit):
    visit("/nowhere", language="zh")
    page.reload()
    expect(page.get_by_text("页面不存在")).to_be_visible()


def test_an_unknown_job_shows_the_problem(page, visit, tolerated):
    tolerated.append("404")
    visit(f"/jobs/{'0' * 32}")
    expect(page.get_by_role("alert")).to_contain_text("Not found")


def test_a_lost_connection_shows_and_clears(page, visit, tolerated, look):
    tolerated.append("ERR_INTERNET_DISCONNECTED")
    visit("/start")
    expect(page.get_by_role("heading", name="Is this coal liable to burst?")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    look("connection-lost")
    page.context.set_offline(False)
    expect(page.get_by_text("Connection lost")).to_be_hidden()


def test_an_upload_resumes_after_a_reload(page, visit, web_api, tolerated, tmp_path):
    tolerated.extend(["ERR_FAILED", "422"])
    content = np.random.default_rng(0).bytes(2**24 + 1000)
    (path := tmp_path / "large.bin").write_bytes(content)
    page.route("**/parts/1?*", lambda route: route.abort())
    visit("/liability")
    page.get_by_label("A table of indices").set_input_files(path)
    expect(page.get_by_text("Waiting for the connection")).to_be_visible()

    visit("/jobs")
    expect(page.get_by_role("heading", name="Jobs")).to_be_visible()
    page.reload()
    page.evaluate("Object.defineProperty(window, 'isSecureContext', { value: false })")  # Both ways hash alike.
    page.unroute("**/parts/1?*")
    parts = []
    page.route(
        "**/parts/*", lambda route: (parts.extend(re.findall(r"/parts/(\d+)", route.request.url)), route.continue_())
    )
    visit("/liability")
    page.get_by_label("A table of indices").set_input_files(path)
    expect(page.get_by_role("heading", name="large.bin")).to_be_visible()
    assert parts == ["1"] and not page.evaluate("isSecureContext")
    assert web_api.get(f"/v1/files/{hashlib.sha256(content).hexdigest()}")["bytes"] == len(content)


def test_an_uploaded_file_can_be_picked_and_simulated_data_is_marked(page, visit, web_api, download):
    content = b"sample,dt_ms,wet,ke,rc_mpa,simulated\nP-1,38,6.4,7.1,21.5,true\n"
    web_api.request("POST", "/v1/files", params={"name": "picked.csv"}, content=content)
    visit("/liability")
    page.get_by_role("button", name="Choose an uploaded file").click()
    page.get_by_role("dialog").get_by_role("cell", name="picked.csv").click()
    expect(page.get_by_text("SIMULATED", exact=True)).to_be_visible()
    page.get_by_role("button", name="Grade the table").click()
    expect(page.get_by_role("note").filter(has_text="SIMULATED")).to_be_visible()
    assert b"SIMULATED" in download("Export: Graded samples", "CSV")
