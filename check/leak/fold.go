package leak

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"feint/internal/kit/glyph"
)

// appendFolded appends the letters and digits that r stands for, if any.
func appendFolded(chars []byte, r rune, latin bool) []byte {
	if c := glyph.Pictured(r); c != 0 {
		return append(chars, c)
	}
	if !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.Is(unicode.So, r) {
		return chars
	}
	if glyph.Unspaced(r) {
		return utf8.AppendRune(chars, r)
	}
	for _, part := range norm.NFKD.String(string(r)) {
		if latin && part >= utf8.RuneSelf {
			part = glyph.LookAlike(part)
		}
		if unicode.IsLetter(part) || unicode.IsDigit(part) {
			chars = utf8.AppendRune(chars, unicode.ToLower(unicode.ToUpper(part)))
		}
	}
	return chars
}
