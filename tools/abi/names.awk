# Reads what `orrery plugins NAME` prints, and lists the names in it that others rely on.

function pin(name, fact) {
    print plugin "/" name ": " fact
}

function pin_setting(    takes, count, choices, i) {
    takes = $0
    sub(/.*  \(/, "", takes)
    sub(/( from | up to |;|\)).*/, "", takes)
    count = takes == "on|off" ? 1 : split(takes, choices, "|")
    pin("setting/" $1, count > 1 ? "a choice" : takes)
    for (i = 1; count > 1 && i <= count; i++)
        pin("setting/" $1 "/" choices[i], "a value")
}

NR == 1 { print plugin ": a section" }
/^[^ ]/ { heading = $0 }
{ name = $1; sub(/:$/, "", name); kind = $2; sub(/[.,]$/, "", kind) }

heading == "Settings" && /^  [^ ]/ { pin_setting() }
heading == "State" && /^ +[^ ]+ [^ ]+( = [^ ]+)?, a metric/ { pin("metric/" name, "a number") }
heading == "Events" && /^  [^ ]/ { event = name }
heading == "Events" && /^      [^ ]/ { pin("event/" event "." name, kind) }
heading == "Provides" && /^  / { pin("provides/" name, "an interface") }
