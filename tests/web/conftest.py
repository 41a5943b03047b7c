"""Real Chromium against the embedded server and the committed build."""

import os
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from deploy import local

WIDTHS = {"laptop": {"width": 1366, "height": 768}, "tablet": {"width": 820, "height": 1100}}
LANGUAGES = {"zh": "中文", "en": "English"}
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)
#: Gives axe's findings, or none if it has seen the page just as it is.
AXE = """async () => {
    if (window.seenByAxe === document.documentElement.outerHTML) return [];
    window.seenByAxe = document.documentElement.outerHTML;
    return (await axe.run({ resultTypes: ["violations"] })).violations;
}"""


@pytest.fixture(scope="module")
def tab(embedded_server):
    """A new tab costs more than most tests do, so a module shares one.

    It ends with the module, because Playwright's event loop would get in the way of other tests' own.
    """
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        options = {"viewport": WIDTHS["laptop"], "locale": "en-GB", "reduced_motion": "reduce"}
        page = browser.new_page(base_url=embedded_server.url, **options)
        page.set_default_timeout(PATIENCE_MS)
        yield page


@pytest.fixture(scope="session")
def embedded_server(tmp_path_factory):
    """The page's own, because the API's tests leave specimens of broken files, which the page would report."""
    with local.embedded(tmp_path_factory.mktemp("web")) as server:
        yield server


@pytest.fixture(scope="session")
def web_api(embedded_server):
    """A rocksense.Client with an admin's key, to set things up and to check them."""
    with embedded_server.client() as client:
        assert client.http.get("/").is_success, "There is no build. Run `npm run build` in services/gateway/web."
        yield client


@pytest.fixture(scope="session")
def secrets(web_api):
    roles = ("viewer", "operator", "admin")
    return {role: web_api.post("/v1/keys", {"name": f"web {role}", "role": role})["secret"] for role in roles}


@pytest.fixture(scope="session")
def crack_model_id(web_api, resnet, crack_examples):
    clips = [
        {"recording": {"file_ids": [web_api.upload(path)]}, "label": label}
        for path, label in crack_examples.training.items()
    ]
    return web_api.run("/v1/crack/trainings", {"clips": clips, "name": "granite"})["model"]["id"]


@pytest.fixture
def tolerated():
    """Patterns of console errors that the test provokes. Chromium logs each refusal: ``tolerated.append("422")``."""
    return []


def check_accessibility(page):
    page.wait_for_function("() => document.getAnimations().every((each) => !(each instanceof CSSTransition))")
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    serious = [
        f"{finding['id']}: {node['html'][:200]} {node['failureSummary']}"
        for finding in page.evaluate(AXE)
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]
    assert not serious, "\n".join(serious[:8])


@pytest.fixture
def clean_tab(tab, embedded_server):
    """Whatever a test leaves, even one that fails, the next finds a blank page that is signed out."""
    yield tab
    tab.unroute_all(behavior="ignoreErrors")
    tab.goto("about:blank")
    tab.context.set_offline(False)
    session = tab.context.new_cdp_session(tab)
    session.send("Storage.clearDataForOrigin", {"origin": embedded_server.url, "storageTypes": "local_storage"})
    session.detach()


@pytest.fixture
def page(clean_tab, embedded_server, tolerated):
    """A console error, a request to another host or a serious axe finding fails the test."""
    page, errors, addresses = clean_tab, [], []
    listeners = [
        (page, "console", lambda message: message.type == "error" and errors.append(message.text)),
        (page, "pageerror", lambda error: errors.append(str(error))),
        (page, "dialog", lambda dialog: (errors.append(f"A dialog opened: {dialog.message}"), dialog.dismiss())),
        (page.context, "request", lambda request: addresses.append(request.url)),
    ]
    for source, event, listener in listeners:
        source.on(event, listener)
    yield page
    for source, event, listener in listeners:
        source.remove_listener(event, listener)
    own = (f"{embedded_server.url}/", f"blob:{embedded_server.url}/", "data:")
    assert [address for address in addresses if not address.startswith(own)] == []
    assert [error for error in errors if not any(re.search(pattern, error) for pattern in tolerated)] == []
    if page.url.startswith(own):
        check_accessibility(page)


def speak(page, language):
    page.get_by_role("radiogroup").get_by_text(LANGUAGES[language], exact=True).first.dispatch_event("click")
    expect(page.locator("html")).to_have_attribute("lang", re.compile(f"^{language}"))


@pytest.fixture
def visit(page, secrets):
    """``visit("/jobs")`` opens an address, signed in by link."""

    def open_address(address, role="operator", language="en"):
        page.goto(f"/#{address}{'&' if '?' in address else '?'}key={secrets[role]}")
        expect(page.get_by_role("banner")).to_contain_text(f"web {role}")
        speak(page, language)

    return open_address


@pytest.fixture
def download(page):
    """``download("Report", "English")`` clicks a button, and then an item of its menu. It gives the saved bytes."""

    def save(button, item):
        page.get_by_role("button", name=button, exact=True).click()
        with page.expect_download() as saving:
            page.get_by_role("menuitem", name=item, exact=True).click()
        return Path(saving.value.path()).read_bytes()

    return save


@pytest.fixture
def look(page):
    """``look(name)`` runs axe on the page as it is now, and saves screenshots in any ROCKSENSE_SCREENSHOTS folder."""

    def check(name):
        check_accessibility(page)
        if not (folder := os.environ.get("ROCKSENSE_SCREENSHOTS")):
            return
        before = page.locator("html").get_attribute("lang")[:2]
        for language in LANGUAGES:
            speak(page, language)
            for width in ("tablet", "laptop"):
                page.set_viewport_size(WIDTHS[width])
                page.wait_for_timeout(300)
                page.screenshot(path=Path(folder, f"{name}-{language}-{width}.png"), full_page=True)
        speak(page, before)

    return check
