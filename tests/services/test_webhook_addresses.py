"""The guard alone. Nothing here opens a socket or asks a name server."""

import pytest

from rocksense import InputError
from rocksense.services.failure.addresses import check_addresses, checked_url


@pytest.mark.parametrize(
    "host",
    ["169.254.0.9", "2851995657", "0xa9fe0009", "[fe80::9]", "[::ffff:169.254.0.9]", "[64:ff9b::a9fe:9]", "0.0.0.0"],
)
def test_a_link_local_address_is_refused_however_it_is_spelt(host):
    with pytest.raises(InputError) as refusal:
        checked_url(f"http://{host}/")
    assert refusal.value.code == "forbidden_address"


@pytest.mark.parametrize("address", ["169.254.169.254", "fd00:ec2::254", "100.100.100.200", "224.0.0.1"])
def test_one_forbidden_address_of_a_name_is_enough(address):
    with pytest.raises(InputError, match="may not point"):
        check_addresses(["192.168.1.5", address])


@pytest.mark.parametrize("url", ["file:///a", "lab.invalid/a", "http://", "http://a:b@lab.invalid", "http://a:99999"])
def test_only_a_plain_http_address_is_taken(url):
    with pytest.raises(InputError) as refusal:
        checked_url(url)
    assert refusal.value.code == "bad_url"


@pytest.mark.parametrize("host", ["192.168.1.5", "127.0.0.1", "lab.invalid"])
def test_the_labs_own_network_is_allowed(host):
    assert checked_url(f"https://{host}:8443/alarm?room=2").host == host
