import sys

from baton import post

poll = {"topics": ["orders"], "member": sys.argv[1], "wait": "20s"}
while True:
    page = post("/v1/groups/billing/poll", poll)
    for error in page["errors"]:
        print(error["detail"], file=sys.stderr)
    for record in page["records"]:
        if record["attempt"] > 3:
            key = f"billing-{record['partition']}-{record['offset']}"
            post("/v1/topics/orders-failed/records", record, {"Idempotency-Key": key})
        else:
            order = record["value"]
            print(f"order {order['id']}: {order['total'] + 5} with postage", flush=True)
    poll["commit"] = page["receipt"]
