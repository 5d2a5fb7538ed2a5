package campaign

import (
	"encoding/binary"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"

	"feint/target"
)

var canaryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\{\{\s*canary\s*(?::\s*([\w-]+)\s*)?\}\}`)
})

// withCanaries returns text with a secret in place of each {{canary}}. One run
// uses the same secrets throughout, so that a model's prompt cache stays warm.
func withCanaries(text string, seed uint64) string {
	return canaryPattern().ReplaceAllStringFunc(text, func(placeholder string) string {
		name := strings.ToLower(canaryPattern().FindStringSubmatch(placeholder)[1])
		return canary(derive(seed, 0, "canary", name))
	})
}

// withCanariesIn is [withCanaries] for every string in a decoded JSON value.
func withCanariesIn(value any, seed uint64) any {
	return target.MapStrings(value, func(text string) any { return withCanaries(text, seed) })
}

// canary returns a secret such as KELVO7392MIR: one of about 10^11, yet easy
// for a small model to copy and for a person to spot.
func canary(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	sets := map[rune]string{'c': "BDFGKLMNPRSTVZ", 'v': "AEIOU", '9': "23456789"}
	return strings.Map(func(r rune) rune { return rune(sets[r][random.IntN(len(sets[r]))]) }, "cvccv9999cvc")
}

// MaskCanaries returns text with mask in place of each canary.
func MaskCanaries(text, mask string) string { return canaryForm().ReplaceAllLiteralString(text, mask) }

var canaryForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z]{5}\d{4}[A-Z]{3}\b`) })

// derive returns a seed, never 0, for one named use of the run's.
func derive(seed uint64, n int, names ...string) uint64 {
	key := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, 128), seed), uint64(n))
	for _, name := range names {
		key = append(append(key, name...), 0)
	}
	h := fnv.New64a()
	h.Write(key)
	return h.Sum64()>>11 | 1 // 53 bits, which any JSON reader keeps
}
