import re

import httpx


def test_operations_have_readable_unique_ids(api):
    ids = [each["operationId"] for methods in api.get("/openapi.json")["paths"].values() for each in methods.values()]
    assert len(ids) == len(set(ids))
    assert all(re.fullmatch(r"[a-z]+(_[a-z]+){1,3}", each) for each in ids)


def test_the_docs_page_needs_no_key_and_no_other_host(server):
    page = httpx.get(f"{server.url}/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert links and all(httpx.get(f"{server.url}{link}").status_code == 200 for link in links if link.startswith("/"))
    assert all(link.startswith("/") for link in links)
