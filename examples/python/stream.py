import json
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from baton import URL

headers = {"Accept": "text/event-stream"}
while True:
    try:
        with urlopen(Request(URL + "/v1/topics/orders/records", headers=headers), timeout=70) as stream:
            event = {}
            for line in stream:
                name, _, text = line.decode().rstrip("\n").partition(":")
                if line != b"\n":
                    event[name] = event.get(name, "") + text.removeprefix(" ")
                    continue
                if event.get("event") == "problem":
                    if not json.loads(event["data"])["retryable"]:
                        sys.exit(event["data"])
                elif event.get("data"):
                    print(json.dumps(json.loads(event["data"])["value"]), flush=True)
                if "id" in event:
                    headers["Last-Event-ID"] = event["id"]
                event = {}
    except HTTPError as refusal:
        if refusal.code not in (429, 502, 503, 504):
            sys.exit(refusal.read().decode())
    except (OSError, HTTPException) as broken:
        print(broken, file=sys.stderr)
    time.sleep(0.5)
