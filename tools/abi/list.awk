# Reads the preprocessed headers, and writes a C program that prints their listing.
#
# Types are spelt as the headers spell them, and numbers come from the program, so the listing does
# not depend on the compiler. This knows only the C that the ABI allows itself, and stops at more.

function give_up(declaration) {
    printf "%s: cannot pin \"%s\"\n", file, declaration >"/dev/stderr"
    exit 1
}

function trim(text) {
    gsub(/[ \t]+/, " ", text)
    gsub(/^ | $/, "", text)
    return text
}

# A declaration without its names, so that a parameter may be renamed. Sets `declared` to the first.
function type_of(declaration,    type, rest, word) {
    declared = ""
    rest = declaration ";"
    while (match(rest, /[A-Za-z0-9_]+/)) {
        type = type substr(rest, 1, RSTART - 1)
        word = substr(rest, RSTART, RLENGTH)
        rest = substr(rest, RSTART + RLENGTH)
        if (word ~ TYPE_WORD || rest !~ /^ ?[,;)[]/ || type ~ /([(,[]|(^|[^a-z_])struct) ?$/)
            type = type (word == "_Bool" ? "bool" : word)
        else if (declared == "")
            declared = word
    }
    type = type rest
    gsub(/ ?; ?/, "", type)
    gsub(/ ?, ?/, ", ", type)
    gsub(/\( /, "(", type)
    gsub(/ \)/, ")", type)
    gsub(/ \[/, "[", type)
    return trim(type)
}

function list_member(declaration,    type) {
    type = type_of(declaration)
    if (declared == "" || declaration ~ /^[^(]*[,:]/)
        give_up(declaration)
    if (members == "")
        may_grow = record != "orr_slot" && (declared == "size" || type == "orr_slot")
    members = members sprintf("MEMBER(struct %s, \"%s\", %s, \"%s\");\n",
                              record, record, declared, type)
}

function list_struct() {
    printf "STRUCT(struct %s, \"%s\", \"%s\");\n", record, record, may_grow ? ", may grow" : ""
    printf "%s", members
    members = record = ""
}

function list_enumerators(text,    count, items, i) {
    count = split(text, items, ",")
    for (i = 1; i <= count; i++)
        if (match(items[i], /[A-Za-z0-9_]+/))
            printf "CONSTANT(%s);\n", substr(items[i], RSTART, RLENGTH)
}

# A typedef or a function. Its name is the last of ours before the parameters.
function list_declaration(declaration,    name, start) {
    if (declaration ~ /^typedef struct [a-z0-9_]+ [a-z0-9_]+$/)
        return
    if (!match(declaration, /orr_[a-z0-9_]+(\)?\(|$)/))
        give_up(declaration)
    start = RSTART
    name = substr(declaration, start)
    sub(/[()].*/, "", name)
    declaration = substr(declaration, 1, start - 1) substr(declaration, start + length(name))
    printf "puts(\"%s: %s\");\n", name, type_of(declaration)
}

# Takes the text before the next `mark`, which is one of { } ;
function take(text, mark) {
    if (inside == "function") {
        depth += (mark == "{") - (mark == "}")
        inside = depth ? inside : ""
    } else if (inside == "struct" && mark == ";") {
        list_member(text)
    } else if (inside == "struct" && mark == "}") {
        list_struct()
        inside = "end"
    } else if (inside == "enum") {
        list_enumerators(text)
        inside = "end"
    } else if (inside == "end") {
        inside = ""
    } else if (inside != "") {
        give_up(text " {")
    } else if (mark == ";") {
        list_declaration(text)
    } else if (text == "enum") {
        inside = "enum"
    } else if (text ~ /^(typedef )?struct [a-z0-9_]+$/) {
        record = text
        sub(/.* /, "", record)
        inside = "struct"
    } else {
        list_declaration(text)
        inside = "function"
        depth = 1
    }
}

BEGIN {
    TYPE_WORD = "^(orr_.*|.*_t|_Bool|void|char|short|int|long|unsigned|float|double|const)$"

    # These change from one release to the next.
    UNPINNED = "^ORR_(VERSION|ABI_MINOR)$"

    print "#include <stddef.h>"
    print "#include <stdio.h>"
    print "#define STRUCT(type, name, growth) \\"
    print "    printf(name \": %zu bytes\" growth \"\\n\", sizeof(type))"
    print "#define MEMBER(type, name, member, spelling) \\"
    print "    printf(name \".\" #member \": at %zu, %s\\n\", offsetof(type, member), spelling)"
    print "#define CONSTANT(name) _Generic(name, char *: text, default: number)(#name, name)"
    print "void text(const char *name, const char *value)"
    print "{ printf(\"%s: \\\"%s\\\"\\n\", name, value); }"
    print "void number(const char *name, long double value)"
    print "{ printf(\"%s: %.20Lg\\n\", name, value); }"
    print "int main(void) {"
}

/^# [0-9]+ "/ {
    file = $0
    gsub(/^[^"]*"|"[^"]*$/, "", file)
    next
}

file !~ /^(\.\/)?orrery\// { next }

# A macro is a constant unless it has parameters, or is a piece of a declaration.
/^#/ {
    if ($1 == "#define" && $2 ~ /^ORR_[A-Z0-9_]+$/ && $2 !~ UNPINNED && NF > 2 && $3 !~ /^[._]/)
        printf "CONSTANT(%s);\n", $2
    next
}

{
    pending = pending " " $0
    while (match(pending, /[{};]/)) {
        piece = substr(pending, 1, RSTART)
        pending = substr(pending, RSTART + 1)
        take(trim(substr(piece, 1, length(piece) - 1)), substr(piece, length(piece)))
    }
}

END { print "}" }
