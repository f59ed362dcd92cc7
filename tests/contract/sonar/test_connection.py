import shutil
import socket
import ssl
import subprocess
import time
import traceback
from base64 import b64encode
from email.utils import formatdate

import pytest

from sonarremedy.core.errors import UsageError, UserError
from sonarremedy.tools.http.retries import TRIES
from sonarremedy.tools.sonar.client import Address, Sonar, Target
from support.sonar_server import TOKEN, StandIn

SHOP = Target("shop")


def count(sonar):
    return len(sonar.findings(SHOP, ["smells"]).findings)


@pytest.fixture
def closed_url():
    """A port that is held and does not listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("server", "scheme", "edition"),
    [({"version": "9.9.8.1"}, "Basic", "community"), ({"edition": "cloud"}, "Bearer", "cloud")],
    indirect=["server"],
)
def test_logs_in_as_each_server_wants(server, sonar, scheme, edition):
    assert (count(sonar), sonar.server().edition) == (1, edition)
    assert server.calls("issues/search")[0].authorization.startswith(scheme)


@pytest.mark.parametrize("server", [{"version": "8.9.10.1"}], indirect=True)
def test_refuses_an_older_server(sonar):
    with pytest.raises(UserError, match=r"older than 9\.9"):
        count(sonar)


def test_a_plugin_gives_community_build_branches(server, sonar):
    server.has_branches = True
    assert (sonar.server().edition, sonar.server().has_branches) == ("community", True)


@pytest.mark.parametrize("server", [{"prefix": "/tools/sonar"}], indirect=True)
@pytest.mark.parametrize("tail", ["", "/", "/api/", "/dashboard?id=shop", "/project/issues?id=shop#top", " \n"])
def test_works_under_a_path_prefix(server, tail):
    with Sonar(Address(server.url + tail, f"{TOKEN}\r\n")) as sonar:
        assert count(sonar) == 1


@pytest.mark.parametrize("server", [{"prefix": "/sonar"}], indirect=True)
def test_a_missing_prefix_is_named(server):
    with Sonar(Address(server.url.removesuffix("/sonar"), TOKEN)) as sonar, pytest.raises(UserError, match="prefix"):
        count(sonar)


def test_goes_through_a_proxy(server, closed_url, monkeypatch):
    """The stand-in also answers requests in a proxy's form, and nothing listens at the address itself."""
    monkeypatch.setenv("HTTP_PROXY", server.url)
    with Sonar(Address(closed_url, TOKEN)) as sonar:
        assert count(sonar) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_trusts_a_company_ca_only_when_told(tmp_path, monkeypatch, pauses):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=company -addext"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with StandIn(tls=tls) as server:
        with Sonar(Address(server.url, TOKEN), sleep=pauses.append) as sonar:
            with pytest.raises(UserError, match="SSL_CERT_FILE"):
                sonar.server()
            assert (server.requests, pauses) == ([], [])
        monkeypatch.setenv("SSL_CERT_FILE", str(key))
        with pytest.raises(UsageError, match="Cannot read certificates"):
            Sonar(Address(server.url, TOKEN))
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with Sonar(Address(server.url, TOKEN)) as sonar:
            assert sonar.server().edition == "community"


@pytest.mark.parametrize("status", [0, 429, 502, 503, 504])
def test_retries_with_growing_pauses(server, sonar, pauses, status):
    server.fail("issues/search", status, times=3)
    assert count(sonar) == 1
    assert len(pauses) == 3
    assert 1 <= pauses[0] < pauses[1] < pauses[2]


def test_waits_as_long_as_the_server_asks_and_says_so(server, pauses):
    said = []
    server.fail("issues/search", 429, headers={"Retry-After": "7"})
    server.fail("issues/search", 503, headers={"Retry-After": formatdate(time.time() + 500, usegmt=True)})
    with Sonar(Address(server.url, TOKEN), say=said.append, sleep=pauses.append) as sonar:
        assert count(sonar) == 1
    assert pauses == [7, pytest.approx(450, abs=50)]
    assert said[0] == "Sonar answered 429. Trying again in 7 s."


@pytest.mark.parametrize(
    ("status", "headers", "tries"), [(503, {}, TRIES), (429, {"Retry-After": "86400"}, 1), (500, {}, 1), (400, {}, 1)]
)
def test_gives_up(server, sonar, status, headers, tries):
    server.fail("issues/search", status, times=20, headers=headers)
    with pytest.raises(UserError, match=f"answered {status} to api/issues/search"):
        count(sonar)
    assert len(server.calls("issues/search")) == tries


@pytest.mark.parametrize("status", [0, 504])
def test_a_write_that_may_have_happened_is_not_repeated(server, sonar, status):
    server.fail("projects/create", status)
    with pytest.raises(UserError):
        sonar.create_scratch("shop", "scratch")
    assert len(server.calls("projects/create")) == 1


def test_a_wrong_port_fails_fast(closed_url, pauses):
    with (
        Sonar(Address(closed_url, TOKEN), sleep=pauses.append) as sonar,
        pytest.raises(UserError, match="Cannot reach"),
    ):
        sonar.server()
    assert len(pauses) == 1


@pytest.mark.parametrize("status", [301, 302, 307])
def test_the_token_follows_no_redirect(server, sonar, status):
    with StandIn() as elsewhere:
        server.fail("issues/search", status, headers={"Location": f"{elsewhere.url}/api/issues/search?t={TOKEN}"})
        with pytest.raises(UserError, match=f"redirects to {elsewhere.url}, and"):
            count(sonar)
        assert elsewhere.requests == []


def test_an_echoed_token_is_in_no_error_or_log(server, sonar, caplog):
    caplog.set_level("DEBUG")
    basic = b64encode(f"{TOKEN}:".encode()).decode()
    server.fail("issues/search", 400, body=f'{{"errors": [{{"msg": "Bad\\n\\u001b[1m {TOKEN} and Basic {basic}"}}]}}')
    with pytest.raises(UserError, match=r"\[token\] and Basic \[token\]") as caught:
        count(sonar)
    shown = "".join(traceback.format_exception(caught.value)) + caplog.text + repr(Address(server.url, TOKEN))
    assert TOKEN not in shown
    assert basic not in shown
    assert str(caught.value).isprintable()


@pytest.mark.parametrize(
    "address",
    [
        Address("127.0.0.1:1"),
        Address(""),
        Address(TOKEN),
        Address(f"http://127.0.0.1:{TOKEN}"),
        Address(f"http://{TOKEN}@127.0.0.1:1"),
        Address("http://127.0.0.1:1", f"{TOKEN}\nX: y"),
        Address("http://127.0.0.1:1", f"“{TOKEN}”"),
        Address("http://127.0.0.1:1"),
    ],
)
def test_a_bad_address_is_refused_without_being_shown(address, monkeypatch):
    if address == Address("http://127.0.0.1:1"):
        monkeypatch.setenv("HTTP_PROXY", f"ftp://me:{TOKEN}@127.0.0.1:1")
    with pytest.raises(UsageError) as caught:
        Sonar(address)
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
