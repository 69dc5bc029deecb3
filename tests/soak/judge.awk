# Reads what `soak` has written down, prints the report, and fails on anything amiss.

function fail(why) {
    if (failures++ < 10)
        complaints = complaints "FAILED: " why "\n"
}

function equal(what, counted, expected) {
    if (counted != expected)
        fail("after " $1 " s, " what ": " counted ", and not " expected)
}

# The number after "key": in this line of JSON.
function json(key) {
    return match($0, "\"" key "\": [0-9]+") ? substr($0, RSTART + length(key) + 4) + 0 : 0
}

# Adds what a metric has gained since the last look. Those of `net` begin again with each life.
function gain(event, metric) {
    if (now[metric] > last[metric])
        count[event] += now[metric] - last[metric]
    last[metric] = now[metric]
}

function audit() {
    count["audit"]++
    equal("the dust that entities and the treasury have", now["pedlar.dust"],
          now["dust.minted"] - now["dust.burned"])
    equal("the items that lie or are held", now["pedlar.items"], now["pedlar.stock"])
    equal("the items in the books", now["inventory.held"] + now["inventory.lying"], now["pedlar.items"])
    equal("the items made and not left behind",
          now["inventory.scattered"] - now["inventory.left_behind"], now["pedlar.items"])
    equal("values that a migration has spoilt", now["pedlar.broken_seals"], 0)
}

function judge_look() {
    if (now["frame"] < written)
        fail("after " $1 " s, it is at frame " now["frame"] ", but the journal had " written)
    written = now["journal.frame"]
    equal("the journal's failures", now["journal.failures"], 0)
    if ("pedlar.dust" in now && "dust.minted" in now)
        audit()
    gain("join", "net.joins"); gain("drop", "net.drops"); gain("resume", "net.resumes")
    gain("udp", "enet.peers"); gain("websocket", "websocket.sockets")
    gain("level", "pedlar.levels"); gain("world", "pedlar.worlds"); gain("match", "arena.matches")
    gain("items", "pedlar.items_moved"); gain("dust", "pedlar.dust_moved")
    split("", now)
}

function least(life, gauge, from, to,    i, found) {
    found = weight[life, from, gauge]
    for (i = from; i <= to; i++)
        if (weight[life, i, gauge] < found)
            found = weight[life, i, gauge]
    return found
}

# A life warms up in its first quarter. A leak raises the floor of the last above that of the second.
function judge_life(life,    n, quarter, gauge, early, late, line) {
    n = weighings[life]
    quarter = int(n / 4)
    if (!quarter)
        return fail("a long life was weighed only " n " times")
    count["long life"]++
    for (gauge = 1; gauge <= 4; gauge++) {
        early = least(life, gauge, quarter + 1, 2 * quarter)
        late = least(life, gauge, n - quarter + 1, n)
        line = line (gauge > 1 ? ", " : "") early " to " late " " gauges[gauge]
        if (late > early + slack[gauge])
            fail("life " life " grew from " early " to " late " " gauges[gauge])
    }
    printf "life %-5d %d s: %s\n", life, age[life], line
}

function happened(event, words) {
    if (count[event] <= 0)
        fail("there were no " words)
    return count[event] + 0 " " words
}

BEGIN {
    split("KiB resident,descriptors,threads,mappings", gauges, ",")
    split("1024,0,0,64", slack, ",")
}

FILENAME == "record" {
    seconds = $1
    if ($2 == "status" && $3 == "frame") {
        now["frame"] = $4 + 0
    } else if ($2 == "status" && NF > 4 && $4 ~ /^[0-9a-f]+$/) {
        if ($5 ~ /^paused/)
            fail("after " $1 " s, " $3 " is paused")
        for (i = 6; i < NF; i++)
            if ($(i + 1) ~ /^-?[0-9]/)
                now[$3 "." $i] = $(i + 1) + 0
    } else if ($2 == "looked") {
        judge_look()
    } else if ($2 == "did") {
        count[$3]++
    } else if ($2 == "born") {
        born[++lives] = $1
    } else if ($2 == "weighed") {
        weighings[lives]++
        age[lives] = $1 - born[lives]
        for (i = 1; i <= 4; i++)
            weight[lives, weighings[lives], i] = $(i + 2)
    } else if ($2 == "failed") {
        fail(substr($0, index($0, "failed") + 7))
    }
}

# The only errors are those of the builds that were made to crash, and their backtraces.
FILENAME == "server.log" && $2 == "error" {
    if (!/faulted.*illegal instruction/ && $4 !~ /^recover@/)
        fail("the server logged: " $0)
}

FILENAME ~ /^(residents|visitors)/ {
    count["digest"] += json("digests")
    count["mismatch"] += json("mismatches")
}

FILENAME == "replay.json" {
    count["frame"] = json("frames")
    count["hash"] = json("hashes")
    if (!/"matches": true/)
        fail("the replay does not match: " $0)
}

END {
    for (life = 1; life <= lives; life++)
        if (life in weighings)
            judge_life(life)
    if (count["mismatch"])
        fail(count["mismatch"] " copies of the world that bots had were not the server's")
    print "server     " seconds " s, " happened("long life", "long lives") ", " happened("kill", "kills")
    print "bots       " happened("join", "joins") ", " happened("drop", "drops") ", " \
          happened("resume", "resumes") ", " happened("digest", "copies checked")
    print "transports " happened("udp", "UDP peers") ", " happened("websocket", "WebSockets")
    count["level"]--; count["world"]--
    print "game       " happened("match", "matches") ", " happened("level", "changes of level") ", " \
          happened("world", "new Worlds")
    print "builds     " happened("swap", "swaps") ", " happened("migration", "changes of layout") ", " \
          happened("crash", "crashes in a frame") ", " happened("refusal", "crashes in attach")
    print "books      " happened("audit", "audits") ", " happened("dust", "dust moved") ", " \
          happened("items", "items moved")
    print "replay     " happened("frame", "frames") ", " happened("hash", "hashes matched")
    printf "%s", failures ? complaints : "All is well.\n"
    exit failures > 0
}
