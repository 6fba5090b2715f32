# Writes CALL(function, (arguments)) for each function of webnn.h. An argument is HANDLE(type) or a zero.
/^typedef struct WNN[A-Za-z0-9]*Impl / { is_handle[substr($3, 1, length($3) - 4)] = 1 }

/^WNN_EXPORT / {
    gsub(/WNN_NULLABLE |\);$/, "")
    split($0, halves, "(")
    name = halves[1]
    sub(/.*[ *]/, "", name)
    arguments = ""
    count = halves[2] == "void" ? 0 : split(halves[2], types, ", ")
    for (i = 1; i <= count; i++) {
        sub(/ ?[A-Za-z0-9]+$/, "", types[i])
        arguments = arguments (i > 1 ? ", " : "") (types[i] in is_handle ? "HANDLE(" types[i] ")" : "(" types[i] "){0}")
    }
    print "CALL(" name ", (" arguments "))"
}
