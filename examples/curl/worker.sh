#!/bin/sh
set -eu
. "$(dirname "$0")/baton.sh"

receipt=null
while true; do
    jq -n --arg member "$1" --argjson commit "$receipt" '{topics: ["orders"], $member, $commit, wait: "20s"}' |
        post /v1/groups/billing/poll
    receipt=$(jq .receipt "$reply")
    jq -r '.errors[].detail' "$reply" >&2
    records=$(jq -c '.records[]' "$reply")
    [ -n "$records" ] || continue
    printf '%s\n' "$records" | while read -r record; do
        if [ "$(printf '%s' "$record" | jq .attempt)" -gt 3 ]; then
            place=$(printf '%s' "$record" | jq -r '"\(.partition)-\(.offset)"')
            printf '%s' "$record" | post /v1/topics/orders-failed/records -H "Idempotency-Key: billing-$place"
        else
            printf '%s' "$record" | jq -r '.value | "order \(.id): \(.total + 5) with postage"'
        fi
    done
done
