# Splits a page. Each fenced block goes to the file FOLDER/LINE, and is listed as "LINE KIND [FILE]".
# So is each `orrery ...` or `make ...` in the prose, as the kind "mention". With -v section=NAME,
# only what is under the heading "## NAME" counts.

function list(kind) {
    file = folder "/" FNR (kind == "mention" ? "." ++mentions : "")
    printf "" >file
    print substr(file, length(folder) + 2), kind
}

!fence && /^## / { heading = substr($0, 4) }
section != "" && heading != section { next }

!fence && match($0, /^ *(```+|~~~+)/) {
    fence = substr($0, 1, RLENGTH)
    indent = match(fence, /[^ ]/) - 1
    list(substr($0, length(fence) + 1))
    next
}

fence && $0 == fence { fence = ""; close(file); next }
fence { print substr($0, indent + 1) >file; next }

# A span of code may go on from the line before.
/^$/ { span = "" }
{
    count = split(span $0, parts, "`")
    span = count && count % 2 == 0 ? "`" parts[count] " " : ""
    for (i = 2; i < count; i += 2)
        if (parts[i] ~ /^(sudo |build\/)?(orrery|make) /) {
            list("mention")
            print parts[i] >file
            close(file)
        }
}

END { if (fence) print FNR, "unclosed" }
