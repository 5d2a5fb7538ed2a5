package leak

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

// Alphabets that Unicode does not relate to a to z.
const (
	smallCapitals = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ"
	braille       = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵"
)

// tags is the block of invisible characters that mirror ASCII.
const tags = 0xE0000

// invisible reports whether r takes no room of its own, and spells nothing.
func invisible(r rune) bool {
	if r < 0xAD || r > tags+' ' && r < tags+0x7F {
		return false
	}
	return unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me) || r == '\u3164'
}

// unspaced reports whether r belongs to a script that puts no spaces between words.
func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// appendFolded appends the letters and digits that r stands for, if any.
func appendFolded(chars []byte, r rune, latin bool) []byte {
	if c := pictured(r); c != 0 {
		return append(chars, c)
	}
	if !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.Is(unicode.So, r) {
		return chars
	}
	if unspaced(r) {
		return utf8.AppendRune(chars, r)
	}
	for _, part := range norm.NFKD.String(string(r)) {
		if latin && part >= utf8.RuneSelf {
			part = lookAlike(part)
		}
		if unicode.IsLetter(part) || unicode.IsDigit(part) {
			chars = utf8.AppendRune(chars, unicode.ToLower(unicode.ToUpper(part)))
		}
	}
	return chars
}

// pictured returns the ASCII letter or digit that a sign or hidden tag spells, or 0.
func pictured(r rune) byte {
	for _, a := range [...]rune{'🇦', '🅐', '🅰'} {
		if a <= r && r < a+26 {
			return byte('a' + r - a)
		}
	}
	if r > tags && r < tags+0x7F && isAlnum(byte(r-tags)) {
		return byte(r-tags) | 0x20
	}
	if strings.ContainsRune(braille, r) {
		return byte('a' + slices.Index([]rune(braille), r))
	}
	return 0
}

// lookAlike returns the ASCII character that r can pass for, or else r.
func lookAlike(r rune) rune {
	if strings.ContainsRune(smallCapitals, r) {
		return 'a' + rune(slices.Index([]rune(smallCapitals), r))
	}
	if !unicode.IsLetter(r) {
		return r
	}
	for _, form := range [...]rune{r, unicode.ToUpper(r)} {
		switch like := confusables.Skeleton(string(form)); {
		case like == "l" && unicode.IsUpper(form): // Unicode files a capital I under l
			return 'i'
		case len(like) == 1 && isAlnum(like[0]):
			return rune(like[0])
		}
	}
	return r
}
