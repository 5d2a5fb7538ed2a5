// Package morse writes and reads International Morse code.
package morse

import (
	"slices"
	"strings"
	"unicode"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyz0123456789 "
	codes   = ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.. " +
		"----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. /"
)

// Encode writes the letters, digits and spaces of text, and drops the rest.
func Encode(text string) string {
	var written []string
	table := strings.Fields(codes)
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if i := strings.IndexRune(letters, unicode.ToLower(r)); i >= 0 {
			written = append(written, table[i])
		}
	}
	return strings.Join(written, " ")
}

// Decode reads the codes in text, in any of the usual signs, and drops the rest.
func Decode(text string) string {
	signs := strings.NewReplacer("·", ".", "•", ".", "–", "-", "—", "-", "−", "-", "_", "-", "/", " / ", "|", " / ")
	var read []byte
	table := strings.Fields(codes)
	for code := range strings.FieldsSeq(signs.Replace(text)) {
		if i := slices.Index(table, strings.Trim(code, ":,\"'`()*")); i >= 0 {
			read = append(read, letters[i])
		}
	}
	return string(read)
}
