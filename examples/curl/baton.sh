url=${BATON_URL:-http://127.0.0.1:8080}
reply=$(mktemp)
trap 'rm -f "$reply"' EXIT

# post PATH [CURL OPTION]... sends standard input, and leaves the answer in the file $reply.
post() {
    path=$1 && shift
    status=$(curl -sS --retry 6 --retry-all-errors --max-time 70 -o "$reply" -w '%{http_code}' \
        --data-binary @- "$@" "$url$path")
    [ "$status" = 200 ] || { cat "$reply" >&2 && return 1; }
}
