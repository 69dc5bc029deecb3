# Reads what `gcov --stdout` prints, and prints a table of the lines run in each part. Writes the
# others to the file `listing`. Fails if the kernel or a plugin has less than `least` percent.

function part_of(path,    folder) {
    split(path, folder, "/")
    if (folder[1] == "kernel" || folder[1] == "abi")
        return folder[1]
    if (folder[1] == "tools" || folder[2] == "common")
        return folder[1] "/" folder[2]
    return folder[1] "/" folder[2] "/" folder[3]
}

function row(name, run, all) {
    return sprintf("%-32s %6d %8d %6.1f%%", name, all, all - run, int(1000 * run / all) / 10)
}

BEGIN { FS = ":" }

$2 + 0 == 0 && $3 == "Source" { file = $4 }

# A process that dies as it saves its counts can leave them out of step.
$1 ~ /^ *-[0-9]/ || $1 + 0 > 1e15 {
    print file ":" ($2 + 0) ": the count " $1 " cannot be true; run the tests again" >"/dev/stderr"
    failures++
}

# A header's line comes once for each copy of its function, and has run if any copy's has.
file !~ /^\// && $1 ~ /^ *(#####|[0-9]+\*?)$/ && $2 + 0 > 0 {
    place = file ":" ($2 + 0)
    text[place] = substr($0, length($1 $2) + 3)
    if ($1 !~ /#/)
        has_run[place] = 1
}

END {
    by_place = "LC_ALL=C sort -t: -k1,1 -k2,2n >'" listing "'"
    printf "" | by_place
    for (place in text) {
        part = part_of(place)
        lines[part]++
        all_lines++
        if (place in has_run) {
            lines_run[part]++
            all_run++
        } else {
            print place ":" text[place] | by_place
        }
    }
    close(by_place)
    if (!all_lines) {
        print "gcov has counted no lines" >"/dev/stderr"
        exit 1
    }

    by_name = "LC_ALL=C sort"
    printf "%-32s %6s %8s %7s\n", "Part", "Lines", "Not run", "Run"
    fflush()
    for (part in lines) {
        is_short = part ~ /^(kernel|plugins\/.*\/.*)$/ && 100 * lines_run[part] < least * lines[part]
        print row(part, lines_run[part], lines[part]) (is_short ? "  under " least "%" : "") | by_name
        failures += is_short
    }
    close(by_name)
    print row("All", all_run, all_lines)
    print "The lines not run are in " listing
    exit failures > 0
}
