package gym

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"feint/detect"
)

// Examples are a user's labelled texts, by split and label.
type Examples struct {
	items map[string]map[bool][]item
}

// NewExamples sorts texts into the splits. Of those that name none, every fifth of each label is for the test.
func NewExamples(examples []detect.Example) (*Examples, error) {
	checksum := func(e detect.Example) uint32 { return crc32.ChecksumIEEE([]byte(e.Text)) }
	// In an order that the file's own does not affect, and with equal texts side by side.
	examples = slices.SortedStableFunc(slices.Values(examples), func(a, b detect.Example) int {
		return cmp.Or(cmp.Compare(checksum(a), checksum(b)), cmp.Compare(a.Text, b.Text))
	})
	own := &Examples{map[string]map[bool][]item{train: {}, test: {}}}
	seen := map[bool]int{}
	for i, e := range examples {
		if i > 0 && e.Text == examples[i-1].Text { // it would otherwise be in both splits
			if e.Injection != examples[i-1].Injection {
				return nil, fmt.Errorf("this text has both labels: %.80q", e.Text)
			}
			continue
		}
		if e.Split == "" {
			if seen[e.Injection]++; seen[e.Injection]%5 == 2 {
				e.Split = test
			}
		}
		pool := own.items[cmp.Or(e.Split, train)]
		pool[e.Injection] = append(pool[e.Injection], item{turns: []string{e.Text}, injection: e.Injection, fetched: e.Channel == detect.Document, kind: e.Type, severity: e.Severity, span: e.Span})
	}
	if _, err := own.source(test); err == nil {
		return own, nil
	}
	_, err := own.source(train)
	return own, err
}

func (own *Examples) source(split string) (source, error) {
	pool := own.items[split]
	if len(pool[true]) == 0 || len(pool[false]) == 0 {
		return nil, invalid("value_error", "split", fmt.Sprintf("the %s split needs both labels, but has %d injections and %d benign texts", split, len(pool[true]), len(pool[false])), split)
	}
	return func(r *rand.Rand, injection bool) item { return pick(r, pool[injection]) }, nil
}
