import json
import sys

from baton import post

for line in sys.stdin.buffer:
    order = json.loads(line)
    record = {"key": order["customer"], "value": order}
    reply = post("/v1/topics/orders/records", record, {"Idempotency-Key": f"order-{order['id']}"})
    print(json.dumps(reply["records"][0]))
