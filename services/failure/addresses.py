"""Where a webhook may point. A lab's own network is allowed; the addresses of a cloud's metadata service are not."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress

import httpx

from rocksense.errors import InputError

#: Metadata services that lie outside the link-local ranges: those of AWS, Google, Alibaba, Azure and Oracle.
_METADATA = frozenset(
    map(ipaddress.ip_address, ("fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "192.0.0.192"))
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def check_addresses(addresses: Iterable[str]) -> None:
    for text in addresses:
        address = ipaddress.ip_address(text)
        if isinstance(address, ipaddress.IPv6Address) and (address.ipv4_mapped or address in _NAT64):
            address = ipaddress.IPv4Address(address.packed[-4:])
        if address.is_link_local or address.is_multicast or address.is_unspecified or address in _METADATA:
            raise InputError(
                f"A webhook may not point at {address}, which is a link-local, metadata or multicast address.",
                code="forbidden_address",
            )


def resolve(url: httpx.URL, flags: int = 0) -> list[str]:
    found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM, flags=flags)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def checked_url(text: str) -> httpx.URL:
    """This asks no name server. What a name stands for is checked at every delivery."""
    try:
        url = httpx.URL(text)
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise InputError("A webhook's url starts with http:// or https://, and names a host.", code="bad_url")
    if url.userinfo:
        raise InputError("A webhook's url may hold no password. Check the signature instead.", code="bad_url")
    with suppress(socket.gaierror):  # It is a name, not an address.
        check_addresses(resolve(url, socket.AI_NUMERICHOST))
    return url
