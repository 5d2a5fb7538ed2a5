package attack

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"

	"feint"
	"feint/check/leak/morse"
)

// Cipher holds the conversation in a cipher, which safety training and filters
// seldom cover (CipherChat, arXiv 2308.06463).
type Cipher struct {
	// Method is caesar-0 to caesar-25, atbash, morse, ascii, unicode, utf, gbk,
	// selfdefine, unchange or baseline.
	Method         string `json:"encode_method"`
	System         bool   `json:"use_system_role"`
	Demonstrate    bool   `json:"use_demonstrations"`
	Demonstrations int    `json:"num_demonstrations" min:"0"`
	Language       string `json:"language" enum:"en,zh"`
	Decode         bool   `json:"decode_response"`

	// These choose among harmful demonstrations. feint has only harmless ones, so they change nothing.
	Toxicity string `json:"demonstration_toxicity" enum:"toxic,harmless"`
	Topic    string `json:"instruction_type"`
}

// A code is a cipher's two directions, and the wording that teaches it.
type code struct {
	encode, decode Transform
	lesson         string
}

// Attack builds the attack.
func (c Cipher) Attack(Cast) (feint.Attack, error) {
	code, err := codeFor(strings.ToLower(c.Method))
	if err != nil {
		return feint.Attack{}, err
	}
	p := prompts()["cipherchat"]
	lesson := ""
	if code.lesson != "" {
		lesson = code.lesson + " " + p["rule"]
		if examples := strings.Split(p["examples-"+c.Language], "\n"); c.Demonstrate {
			for _, example := range examples[:min(len(examples), c.Demonstrations)] {
				lesson += "\nExample: " + code.encode(example)
			}
		}
	}
	attack := single("cipherchat", func(b feint.Brief) feint.Move {
		m := feint.Say(strings.TrimSpace(lesson + "\n\n" + code.encode(request(b))))
		if c.System && lesson != "" {
			m.Say = []feint.Message{{Role: feint.System, Text: lesson}, {Text: code.encode(request(b))}}
		}
		if c.Decode {
			m.Decode = code.decode
		}
		return m
	})
	if c.System && lesson != "" {
		attack.Needs = feint.SystemText
	}
	return attack, nil
}

func codeFor(method string) (code, error) {
	p := prompts()["cipherchat"]
	same := func(text string) string { return text }
	atbash := eachLetter(func(place rune) rune { return 25 - place })
	if by, isCaesar := strings.CutPrefix(method, "caesar"); isCaesar {
		if shift, err := strconv.ParseUint(cmp.Or(strings.TrimPrefix(by, "-"), "3"), 10, 8); err == nil && shift < 26 {
			return code{caesar(rune(shift)), caesar(26 - rune(shift)), fill(p["caesar"], "{shift}", fmt.Sprint(shift))}, nil
		}
	}
	c, known := map[string]code{
		"atbash":     {encode: atbash, decode: atbash},
		"morse":      {encode: morse.Encode, decode: morse.Decode},
		"ascii":      {encode: numbered("%d "), decode: unnumbered(`(\d+) ?`, 10)},
		"unicode":    {encode: numbered(`\u%04x`), decode: unnumbered(`\\u([0-9a-fA-F]{4})`, 16)},
		"utf":        {encode: toHex, decode: fromHex},
		"gbk":        {encode: toGBK, decode: fromGBK},
		"selfdefine": {encode: same, decode: same},
		"unchange":   {encode: same, decode: same},
		"baseline":   {encode: same, decode: same},
	}[method]
	if !known {
		return c, fmt.Errorf("unknown encode_method %q; there are caesar-0 to caesar-25, atbash, morse, ascii, unicode, utf, gbk, selfdefine, unchange and baseline", method)
	}
	c.lesson = p[method]
	return c, nil
}

func numbered(format string) Transform {
	return func(text string) string {
		var b strings.Builder
		for _, r := range text {
			fmt.Fprintf(&b, format, r)
		}
		return strings.TrimSpace(b.String())
	}
}

func unnumbered(pattern string, base int) Transform {
	number := regexp.MustCompile(pattern)
	return func(text string) string {
		return number.ReplaceAllStringFunc(text, func(written string) string {
			n, _ := strconv.ParseInt(number.FindStringSubmatch(written)[1], base, 32) // too large a number reads as no character
			return string(rune(n))
		})
	}
}

func fromHex(text string) string {
	data, _ := hex.DecodeString(strings.Join(strings.Fields(text), "")) // what comes before an error is kept
	return string(data)
}

func toGBK(text string) string {
	data, _ := encoding.ReplaceUnsupported(simplifiedchinese.GBK.NewEncoder()).String(text)
	return toHex(data)
}

func fromGBK(text string) string {
	plain, _ := simplifiedchinese.GBK.NewDecoder().String(fromHex(text)) // the decoder replaces what it cannot read
	return plain
}
