#!/bin/sh
set -eu
. "$(dirname "$0")/baton.sh"

while read -r order; do
    id=$(printf '%s' "$order" | jq .id)
    printf '%s' "$order" | jq '{key: .customer, value: .}' |
        post /v1/topics/orders/records -H "Idempotency-Key: order-$id"
    jq -c '.records[0]' "$reply"
done
