#!/bin/sh
set -eu
url=${BATON_URL:-http://127.0.0.1:8080}

# One record a line, until Ctrl-C. It outlives a broker's failure, but not the gateway's.
curl -sSN --fail-with-body -H 'Accept: application/x-ndjson' "$url/v1/topics/orders/records" |
    jq -c --unbuffered .value
