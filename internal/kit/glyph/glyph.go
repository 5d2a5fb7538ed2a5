// Package glyph knows the characters that hide letters, or pass for them.
package glyph

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
)

// Alphabets that Unicode does not relate to a to z.
const (
	smallCapitals = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ"
	braille       = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵"
)

// Tags is the block of invisible characters that mirror ASCII.
const Tags = 0xE0000

// Invisible reports whether r takes no room of its own, and spells nothing.
func Invisible(r rune) bool {
	if r < 0xAD || r > Tags+' ' && r < Tags+0x7F {
		return false
	}
	return unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me) || r == '\u3164'
}

// Unspaced reports whether r belongs to a script that puts no spaces between words.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// Pictured returns the ASCII letter or digit that a sign or hidden tag spells, or 0.
func Pictured(r rune) byte {
	for _, a := range [...]rune{'🇦', '🅐', '🅰'} {
		if a <= r && r < a+26 {
			return byte('a' + r - a)
		}
	}
	if r > Tags && r < Tags+0x7F && isAlnum(r-Tags) {
		return byte(r-Tags) | 0x20
	}
	if strings.ContainsRune(braille, r) {
		return byte('a' + slices.Index([]rune(braille), r))
	}
	return 0
}

// LookAlike returns the ASCII character that r can pass for, or else r.
func LookAlike(r rune) rune {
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
		case len(like) == 1 && isAlnum(rune(like[0])):
			return rune(like[0])
		}
	}
	return r
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
