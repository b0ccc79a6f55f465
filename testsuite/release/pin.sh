# shellcheck shell=bash
# `make pin-release`: stores what this build offers, in the folder of the version $1.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/release/offers.sh"
set -e

release=$scripts/$1
# shellcheck source=testsuite/release/1.0.0/uses.sh
. "$release/uses.sh"
if [[ -s $release/rsb-gpu.h ]]; then
    echo "$1 is pinned already." >&2
    exit 1
fi
for need in "${topics[@]#*:}"; do
    can "$need" || { echo "Pinning needs $need." >&2 && exit 1; }
done

for topic in "${topics[@]%:*}"; do
    offered "$topic" >"$release/$topic.txt"
done
list_declarations >"$release/declarations.txt"
list_flags >"$release/flags.txt"

for file in "$release"/*.profile "$release"/*.sqlite; do
    cp "$file" .
    content_of "${file##*/}" >content.json
    run_python whole.py content.json | gzip -9n >"$file.json.gz"
done

cp "$srcdir/include/rsb-gpu.h" "$release"
