"""`serve` in a process of its own."""

import hashlib
import hmac
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

SECRET = "a secret of sixteen characters"


@contextmanager
def site(project, *flags, **variables):
    """Gives the address that it prints. The process is killed afterwards."""
    command = [sys.executable, "-m", "sonarremedy.app", "serve", "--port", "0", *flags]
    environment = os.environ | variables
    with subprocess.Popen(command, cwd=project.root, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@contextmanager
def serving(project, *flags):
    """Gives the webhook's address."""
    with site(project, *flags, SONAR_WEBHOOK_SECRET=SECRET) as address:
        yield f"{address.partition('/?')[0]}/webhooks/sonar"


def client_of(address):
    base, _, token = address.partition("/?token=")
    return httpx.Client(base_url=base, headers={"Authorization": f"Bearer {token}"}, timeout=120, verify=False)


def deliver(url, payload, secret=SECRET):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = {"X-Sonar-Webhook-HMAC-SHA256": hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}
    return httpx.post(url, content=body, headers=signature, timeout=60, verify=False).status_code


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
