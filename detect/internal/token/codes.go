package token

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"

	"feint/check/leak/morse"
)

// minCode is the length of the shortest run that is worth decoding.
const minCode = 16

// A code is an encoding, known by the bytes that a run of it is made of.
type code struct {
	alphabet [256]bool
	decode   func(run string) string
}

func alphabet(letters string) (set [256]bool) {
	for _, b := range []byte(letters) {
		set[b] = true
	}
	return set
}

var codes = [...]code{
	{alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_"), decodeBlob},
	{alphabet("0123456789abcdefABCDEFx ,:"), decodeNumbers},
	{alphabet(".-/ "), decodeMorse},
}

// codeEnds holds where the last run of each code ended, so that no run is read twice.
type codeEnds [len(codes)]int

// decode returns the prose that a run from text[i] encodes, and the run's length, which is 0 if there is none.
func (ends *codeEnds) decode(text string, i, depth int) (decoded string, size int) {
	if text[i] == ' ' || i > 0 && codes[0].alphabet[text[i-1]] || depth == maxDepth {
		return "", 0
	}
	for n := range codes {
		if i < ends[n] {
			continue
		}
		end := i
		for end < len(text) && codes[n].alphabet[text[end]] {
			end++
		}
		for n > 0 && end > i && end < len(text) && unicode.IsLetter(rune(text[end])) && text[end-1] != ' ' { // it has run into a word
			end--
		}
		if ends[n] = end; end-i >= minCode {
			if decoded = codes[n].decode(text[i:end]); isProse(decoded) {
				return decoded, len(text) - i - len(strings.TrimLeft(text[end:], "="))
			}
		}
	}
	return "", 0
}

// isProse is lenient, since one line of a wrapped code may begin or end inside a character.
func isProse(text string) bool {
	odd := 0
	for _, r := range text {
		if r == unicode.ReplacementChar || !unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			if odd++; odd > len(text)/20 {
				return false
			}
		}
	}
	return len(text) >= 8
}

// decodeBlob reads hex, Base32 or Base64. Each decoder returns what it read before any error.
func decodeBlob(run string) string {
	if data, err := hex.DecodeString(run); err == nil {
		return string(data)
	}
	if data, err := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(run); err == nil && isProse(string(data)) {
		return string(data)
	}
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(run, "-_") {
		encoding = base64.RawURLEncoding
	}
	data, _ := encoding.DecodeString(run)
	if last := run[strings.LastIndexByte(run, '/')+1:]; len(last) < len(run) && len(last) >= minCode && !isProse(string(data)) {
		return decodeBlob(last) // the end of a URL
	}
	return string(data)
}

// decodeNumbers reads bytes that are written apart, in binary, decimal or hex. Only words count: a table of numbers is no code.
func decodeNumbers(run string) string {
	fields := strings.FieldsFunc(run, func(r rune) bool { return r == ' ' || r == ',' || r == ':' })
	for _, base := range []int{2, 10, 16} {
		var data []byte
		letters := 0
		for _, field := range fields {
			if b, err := strconv.ParseUint(strings.TrimPrefix(field, "0x"), base, 8); err == nil {
				if data = append(data, byte(b)); 'a' <= b && b <= 'z' {
					letters++
				}
			}
		}
		if 2*letters > len(fields) && strings.Contains(string(data), " ") {
			return string(data)
		}
	}
	return ""
}

func decodeMorse(run string) string {
	if !strings.Contains(run, ".-") && !strings.Contains(run, "-.") {
		return "" // a rule, or a row of dots
	}
	return morse.Decode(run)
}
