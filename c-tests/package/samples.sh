# samples.sh c|python
# Runs the code in the README and the docs: each C or C++ block that has a main, or each page's Python.
. "$SOURCE/c-tests/package/common.sh"

for page in "$SOURCE/README.md" "$SOURCE"/docs/*.md; do
    awk -v page="$(basename "$page" .md)" '
        /^```/ { file = "" }
        file { print >> file }
        /^```(c|cpp)$/ { file = page "-" ++count "." substr($0, 4) }
        /^```python$/ { file = page ".sample.py" }' "$page"
done

if [ "$1" = python ]; then
    write_model
    for sample in *.py; do
        echo "$sample"
        "$PYTHON" "$sample"
    done
    exit
fi

cmp README-1.c "$SOURCE/examples-c/embed.c" || fail "The README's first C sample must be examples-c/embed.c"
cmp c-api-1.c "$SOURCE/examples-c/hello.c" || fail "The first C sample in c-api.md must be examples-c/hello.c"
[ "$(wc -l <README-1.c)" -le 40 ] || fail "The first program must fit in 40 lines"
for sample in $(grep -l 'int main' ./*.c ./*.cpp); do
    echo "$sample"
    case $sample in
    *.c) compile="$CC -std=c99" ;;
    *) compile="$CXX -std=c++17" ;;
    esac
    $compile -Wall -Werror -I "$SOURCE/include" "$sample" -L "$BUILD" -lwebnn -Wl,-rpath,"$BUILD" -o sample
    # The README's program needs a download, so cli/tests/test_models.py runs it.
    [ "$sample" = ./README-1.c ] || ./sample
done
