import json
import os
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

URL = os.environ.get("BATON_URL", "http://127.0.0.1:8080")


def post(path, body, headers=None):
    request = Request(URL + path, json.dumps(body).encode(), headers or {})
    for attempt in range(10):
        try:
            with urlopen(request, timeout=70) as reply:
                return json.load(reply)
        except HTTPError as refusal:
            failure = RuntimeError(refusal.read().decode())
            if refusal.code not in (429, 502, 503, 504):
                break
        except (OSError, HTTPException) as no_answer:
            failure = no_answer
        time.sleep(0.1 * 2**attempt)
    raise failure
