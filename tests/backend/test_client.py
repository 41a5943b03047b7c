import httpx

from rocksense import Client


def test_a_request_is_retried_through_a_proxys_own_error_pages_under_one_idempotency_key():
    replies, keys = [httpx.Response(status, html="<h1>proxy</h1>") for status in (502, 504)], set()

    def proxy(request):
        keys.add(request.headers["idempotency-key"])
        return replies.pop() if replies else httpx.Response(201, json={"id": 1})

    client = Client("http://127.0.0.1", "key")
    client.http = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(proxy))
    assert client.post("/v1/specimens", {}) == {"id": 1}
    assert not replies and len(keys) == 1
