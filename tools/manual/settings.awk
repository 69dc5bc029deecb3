# Turns what `orrery plugins NAME` prints into a Markdown table of the settings. With none, it prints
# nothing.

function cell(text) {
    gsub(/[|*<]/, "\\\\&", text)
    return text
}

# "auto|pages|off" becomes "`auto`, `pages` or `off`".
function choices(words,    count, word, text, i) {
    count = split(words, word, "|")
    for (i = 1; i <= count; i++)
        text = text (i == 1 ? "" : i == count ? " or " : ", ") "`" word[i] "`"
    return text
}

/^It cannot be swapped/ { is_pinned = 1 }
/^$/ { is_in_settings = 0 }

is_in_settings && /^  [^ ]/ {
    name = $1
    split($0, halves, /  \(/)
    initial = $2 == "=" ? "`" substr(halves[1], index(halves[1], "= ") + 2) "`" : ""
    takes = substr(halves[2], 1, length(halves[2]) - 1)
    change = sub(/; a change needs a restart/, "", takes) || is_pinned ? "restart" : "live"
    if (takes ~ /\|/)
        takes = choices(takes)
    next
}

is_in_settings {
    sub(/^ +/, "")
    printf "| `%s` | %s | %s | %s | %s |\n", name, takes, initial, change, cell($0)
}

/^Settings$/ {
    is_in_settings = 1
    print "| Setting | Takes | Default | Change | Meaning |"
    print "| --- | --- | --- | --- | --- |"
}
