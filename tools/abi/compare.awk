# Compares the pins (the first file) with the listing (the second). Each line is "NAME: FACT".
# Exits with 1 if the listing breaks a pin, and with 3 if it only adds to them.

function breaks(message) {
    print "breaks the ABI: " message
    is_broken = 1
}

function adds(message) {
    print addition ": " message
    has_additions = 1
}

function has_grown(name) {
    return pinned[name] ~ /may grow$/ && now[name] ~ /may grow$/ && now[name] + 0 > pinned[name] + 0
}

# A member in what used to be padding leaves the size as it was, and so nobody could tell whether
# an older binary has set it.
function check_new(name,    record, offset) {
    record = name
    offset = substr(now[name], length("at ") + 1) + 0
    if (sub(/\..*/, "", record) && record in pinned && offset < pinned[record] + 0)
        breaks(name " is new at " offset ", within the pinned " (pinned[record] + 0) " bytes")
    else
        adds(name ": " now[name])
}

/^#/ || !NF { next }

{
    name = substr($1, 1, length($1) - 1)
    if (!(name in pinned) && !(name in now))
        names[++count] = name
    if (FILENAME == ARGV[1])
        pinned[name] = substr($0, length($1) + 2)
    else
        now[name] = substr($0, length($1) + 2)
}

END {
    for (i = 1; i <= count; i++) {
        name = names[i]
        if (!(name in now))
            breaks(name " is gone; it was " pinned[name])
        else if (!(name in pinned))
            check_new(name)
        else if (has_grown(name))
            adds(name " has grown from " (pinned[name] + 0) " to " (now[name] + 0) " bytes")
        else if (now[name] != pinned[name])
            breaks(name " has changed\n    was " pinned[name] "\n    now " now[name])
    }
    exit is_broken ? 1 : has_additions ? 3 : 0
}
