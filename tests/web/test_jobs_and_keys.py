import re

from playwright.sync_api import expect


def submit_table(web_api, name, text):
    file = web_api.request("POST", "/v1/files", params={"name": name}, content=text.encode()).json()
    job = web_api.post("/v1/liability/table-grades", {"table": {"file_id": file["id"]}})
    return web_api.get(f"/v1/jobs/{job['id']}", wait=60)


def test_a_failed_job_says_why(page, visit, web_api, look):
    job = submit_table(web_api, "short.csv", "dt_ms,wet,ke\n38,6.4,7.1\n")
    visit("/jobs?status=failed")
    row = page.get_by_role("row").filter(has_text="short.csv")
    expect(row).to_contain_text(job["error"]["detail"])
    look("jobs")
    row.get_by_role("link").click()
    expect(page).to_have_url(re.compile(f"#/liability/results/{job['id']}$"))
    expect(page.get_by_role("alert")).to_contain_text(job["error"]["detail"])
    look("job-failed")


def test_a_job_is_cancelled_and_run_again(page, visit, web_api, look):
    job = web_api.post("/v1/liability/comparisons", {"settings": {"repeats": 100, "iterations": 500}})
    try:
        visit(f"/jobs/{job['id']}")
        expect(page.get_by_role("progressbar")).to_be_visible()
        look("job-running")
        page.get_by_role("button", name="Cancel job").click()
        expect(page.get_by_text("This job was cancelled")).to_be_visible()
        assert web_api.get(f"/v1/jobs/{job['id']}")["status"] == "cancelled"
        page.get_by_role("button", name="Run again").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        assert web_api.get(f"/v1/jobs/{job['id']}")["finished_at"] is None
    finally:
        web_api.http.post(f"/v1/jobs/{job['id']}/cancel")


def test_a_key_is_made_and_revoked(page, visit, web_api, look):
    visit("/keys", role="admin")
    page.get_by_label("Whose it is").fill("<b>Night shift</b>")
    page.get_by_label("Role", exact=True).select_option("operator")
    page.get_by_role("button", name="Create the key").click()
    headers = {"Authorization": f"Bearer {page.get_by_label('New key').input_value()}"}
    assert web_api.http.get("/v1/me", headers=headers).json()["role"] == "operator"
    look("keys")
    row = page.get_by_role("row").filter(has_text="<b>Night shift</b>")
    row.get_by_role("button", name="Revoke").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(row.get_by_role("button")).to_have_count(0)
    assert web_api.http.get("/v1/me", headers=headers).status_code == 401


def test_a_viewer_can_change_nothing(page, visit, web_api, secrets, download, look):
    graded = submit_table(web_api, "seen.csv", "sample,dt_ms,wet,ke,rc_mpa\nV-1,170,8.2,1.9,17.5\n")
    failed = submit_table(web_api, "unseen.csv", "dt_ms,wet\n1,2\n")
    landmarks = {
        "/start": "seen.csv",
        "/liability": "This key can only look",
        "/liability/curves": "This key can only look",
        "/liability/comparison": re.compile("No results yet|Recent results"),
        "/liability/databases": re.compile("No database is connected|1 row"),
        "/jobs": "unseen.csv",
        "/keys": "Only an administrator's key",
        f"/jobs/{failed['id']}": failed["error"]["detail"],
        f"/jobs/{graded['id']}": "The standard's vote is tied",
    }
    changing = re.compile("drop|ruling|grade (again|by|the)|change|again|cancel|connect|create|train|compare", re.I)
    visit("/start", role="viewer")
    for address, landmark in landmarks.items():
        # A landmark must not be found on the view before.
        page.goto("/#/nowhere")
        expect(page.get_by_text("There is no such page")).to_be_visible()
        page.goto(f"/#{address}")
        main = page.get_by_role("main")
        expect(main).to_contain_text(landmark)
        expect(main.locator("input[type=file], input[type=text], textarea")).to_have_count(0)
        expect(main.get_by_role("button", name=changing).and_(main.locator(":not(.head *)"))).to_have_count(0)
    expect(page.get_by_role("link", name="Keys")).to_have_count(0)
    assert b"V-1" in download("Report", "English")
    look("viewer")

    as_viewer = {"Authorization": f"Bearer {secrets['viewer']}"}
    assert web_api.http.post(f"/v1/jobs/{failed['id']}/retry", headers=as_viewer).status_code == 403
