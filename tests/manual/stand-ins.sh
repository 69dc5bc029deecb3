# shellcheck shell=bash disable=SC2154 # `follow` sets $notes
# Every way in which a command of the manual is not run just as it is typed.

# Nothing runs as root: what follows is only checked for real goals.
sudo() {
    [ "$1" = make ] || refuse "no test can run: sudo $*"
    need_goals "${@:2}"
}

# There is no profile to read.
perf() { :; }

# In the checkout, `install`, `uninstall` and `run` are run, on the build under test. The other goals
# install packages, take minutes or run this very test, so they are only checked for being real.
make() {
    if [[ $PWD != "$HOME" || " $* " == *' -C '* ]]; then
        make_plugin "$@"
        return
    fi
    need_goals "$@"
    case " $* " in
    *install\ *PREFIX=[~$HOME]*) make_orrery "$@" ;;
    *' run '*) eval "$(make_orrery -n run BUILD=build)" ;;
    esac
}

# A server goes to the background, as if to another terminal, and takes the place of the last one.
# Bots play for two seconds.
orrery() {
    if [[ $1 == run && " $* " != *' --frames'* ]]; then
        start_server "$@"
    elif [ "$1" = bots ]; then
        command orrery "$@" --seconds 2
    else
        command orrery "$@"
    fi
}

build/orrery() { orrery "$@"; }

curl() { command curl --silent --show-error --fail --noproxy '*' "$@"; }

# A server listens at free ports, which stand for the usual ones in the commands that follow.
with_real_ports() {
    local text usual port
    text=$(cat)
    for usual in enet:7777 websocket:7778 inspector:7780; do
        [[ $text == *":${usual#*:}"* ]] || continue
        port=$(command orrery ctl status --json | jq -e ".plugins.${usual%:*}.port") ||
            refuse "no ${usual%:*} is listening; given.md can start a server"
        text=${text//:${usual#*:}/:$port}
    done
    printf '%s\n' "$text"
}

# What the stand-ins are made of.

make_orrery() {
    command make -s -C "$CHECKOUT" BUILD="$BUILT" -o all "$@"
}

list_goals() {
    make_orrery -pq all | sed -n 's/^\.PHONY://p' | tr ' ' '\n'
}

need_goals() {
    local word goals
    goals=$(remembered goals list_goals)
    for word; do
        case $word in
        ONLY=tests*) make_orrery -q all "$word" || refuse "no test is picked by $word" ;;
        *=* | -*) ;;
        *) grep -qxFe "$word" <<<"$goals" || refuse "make has no goal \"$word\"" ;;
        esac
    done
}

server=

# Repeats a command until it succeeds, for as long as the server lives, up to a minute.
while_served() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        [[ $server && $SECONDS -lt $deadline ]] && kill -0 "$server" 2>/dev/null || return 1
        sleep 0.05
    done
}

has_run_a_frame() {
    command orrery ctl status --json 2>/dev/null | grep '"frame": [1-9]' >/dev/null
}

start_server() {
    stop_server
    env orrery "$@" --set=plugins.control=on --set={enet,websocket,inspector}.port=0 &
    server=$!
    while_served has_run_a_frame
}

stop_server() {
    local last=$server
    server=
    [ -z "$last" ] || { kill "$last" 2>/dev/null || true; wait "$last"; }
}

swaps_seen() {
    grep -cE 'swapped |is refused' "$notes/printed" || true
}

has_seen_more_swaps_than() {
    [ "$(swaps_seen)" -gt "$1" ]
}

# A reader sees the server take a new build before typing on.
make_plugin() {
    local before file loaded=()
    before=$(swaps_seen)
    [ -z "$server" ] || mapfile -t loaded < <(command orrery ctl status --json | jq -r '.builds[].path')
    touch "$notes/before-make"
    command make "$@" || return
    for file in "${loaded[@]}"; do
        [ ! "$file" -nt "$notes/before-make" ] || while_served has_seen_more_swaps_than "$before" ||
            refuse "the server did not take $file"
    done
}
