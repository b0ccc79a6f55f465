# shellcheck shell=bash
. "$srcdir/testsuite/tool/lib.sh"

profile=$srcdir/testsuite/formats/format-1.profile

# page_holds FILE CLAIM...: FILE is UTF-8, closes its tags in order, refers to nothing outside
# itself and draws only finite numbers. The claims are about `j`: its words, and how often each tag
# and each class occurs.
page_holds() {
    "${PYTHON:-python3}" - "$1" >page.json <<'PYTHON'
import collections, html.parser, json, re, sys
opened, count, text = [], collections.Counter(), []
class Page(html.parser.HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "link", "img", "iframe"), tag
        for name, value in attributes:
            assert name not in ("src", "href") and not re.search("nan|inf|url", value or ""), value
        count.update([tag] + ["." + name for name in dict(attributes).get("class", "").split()])
        if tag != "meta":
            opened.append(tag)
    def handle_endtag(self, tag):
        assert opened.pop() == tag, tag
    def handle_data(self, data):
        text.append(data)
Page().feed(open(sys.argv[1], encoding="utf-8").read())
assert not opened and not re.search(r"\bnan\b", " ".join(text))
json.dump({"words": " ".join(text), **count}, sys.stdout)
PYTHON
    json_holds page.json "${@:2}"
}

draws_a_profile() {
    "$RSBG" report --profile "$profile" -o page.html
    page_holds page.html 'j["circle"] == 4 + 13' 'j["polyline"] == 2 + 5' \
        '"<b>Test \"GPU\"</b>, & co" in j["words"] and "b" not in j' '"another machine" in j["words"]'
}
check "a profile's page has every sample and curve, and its names as text" draws_a_profile

draws_a_matrix() {
    local name=$'<em>a&b\xff.mtx'
    "$RSBG" generate mesh:rows=600,block=3,symmetry=symmetric >"$name"
    "$RSBG" report "$name" --profile "$profile" --time-limit 2 -o page.html
    page_holds page.html '"<em>a&b?.mtx" in j["words"] and "em" not in j' \
        'j[".leaf"] >= 1 and j[".best"] >= 3 and j["rect"] > 128' \
        'all(part in j["words"] for part in ("Roofline", "Predicted against measured", "what-if", "Advice  ", "(-sym)"))'
}
check "a matrix's page has leaves, heat maps, predictions and a roofline" draws_a_matrix

draws_nothing_much() {
    "$RSBG" report -o - >page.html
    page_holds page.html '"built-in" in j["words"]'
    for size in "0 0 0" "5 3 0" $'1 90000 1\n1 7 1'; do
        printf '%s\n' "%%MatrixMarket matrix coordinate real general" "$size" >odd.mtx
        "$RSBG" report odd.mtx --time-limit 0.2 -o page.html
        page_holds page.html '"built-in" in j["words"]'
    done
}
check "no profile, and empty or oblong matrices, still give a page" draws_nothing_much

fails_clearly() {
    fails_with 2 "-o FILE" "$RSBG" report
    fails_with 1 "No space" "$RSBG" report -o /dev/full
    echo earlier >page.html
    fails_with 1 absent.mtx "$RSBG" report absent.mtx -o page.html
    equal "$(cat page.html)" earlier
}
check "a failure is told, and leaves an earlier page" fails_clearly

finish
