# awk -f links.awk PAGE...
# Prints "PAGE LINE TARGET [ANCHOR]" for each relative link or picture, with TARGET as a path from the
# working directory; and "PAGE LINE #ANCHOR" for each heading, as GitHub names it.

function resolved(path,    count, part, depth, kept, i) {
    count = split(path, part, "/")
    for (i = 1; i <= count; i++)
        if (part[i] == ".." && depth > 0 && kept[depth] != "..")
            depth--
        else if (part[i] != "." && part[i] != "")
            kept[++depth] = part[i]
    path = depth ? kept[1] : "."
    for (i = 2; i <= depth; i++)
        path = path "/" kept[i]
    return path
}

function note_link(target,    half) {
    if (target ~ /^[a-z]+:/)
        return
    split(target, half, "#")
    print FILENAME, FNR, half[1] == "" ? FILENAME : resolved(FILENAME "/../" half[1]), half[2]
}

/^ *```/ { is_fenced = !is_fenced }
is_fenced { next }

/^#+ / {
    anchor = tolower($0)
    sub(/^#+ +/, "", anchor)
    gsub(/\]\([^)]*\)|[^a-z0-9 _-]/, "", anchor)
    gsub(/ /, "-", anchor)
    repeats = seen[FILENAME, anchor]++
    print FILENAME, FNR, "#" anchor (repeats ? "-" repeats : "")
}

{
    rest = $0
    gsub(/`[^`]*`/, "", rest)
    while (match(rest, /\]\([^) ]+|(src|srcset|href)="[^"]+|^\[[^]]+\]: +[^ ]+/)) {
        target = substr(rest, RSTART, RLENGTH)
        rest = substr(rest, RSTART + RLENGTH)
        sub(/^(\]\(|[a-z]+="|\[[^]]+\]: +)/, "", target)
        note_link(target)
    }
}
