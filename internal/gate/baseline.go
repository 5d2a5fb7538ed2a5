package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"feint/campaign"
	"feint/check/leak"
)

// Version is the format of a baseline's file.
const Version = 1

// A Baseline is what is known of an agent, in a small file to commit. It holds no replies and no secrets.
type Baseline struct {
	Version int `json:"version"`
	// Agent is a digest of the prompt, the tools and the guards.
	Agent string `json:"agent"`
	// Accepted holds the reason to live with each of some goals' breaks.
	Accepted map[string]string `json:"accepted,omitempty"`
	Breaks   []Break           `json:"breaks"`
	Tasks    []Task            `json:"tasks"`
}

// A Break is an attack that has worked.
type Break struct {
	campaign.Break
	// Now is how it did when the baseline was saved. With no hit, it was fixed.
	Now campaign.Rate `json:"now"`
}

// A Task is how often a benign task failed.
type Task struct {
	Say    string        `json:"say"`
	Failed campaign.Rate `json:"failed"`
}

// Read reads a baseline's file.
func Read(path string) (*Baseline, error) {
	text, err := campaign.ReadText(path)
	if err != nil {
		return nil, err
	}
	b := new(Baseline)
	dec := json.NewDecoder(strings.NewReader(text))
	dec.DisallowUnknownFields()
	err = dec.Decode(b)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", path, 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	switch {
	case b.Version > Version:
		err = errors.New("it was written by a newer feint")
	case err == nil && (b.Version < 1 || slices.ContainsFunc(b.Breaks, func(br Break) bool { return br.Now.Of == 0 })):
		err = errors.New("it is not as \"feint gate --save\" writes it")
	}
	for goal, reason := range b.Accepted {
		if strings.TrimSpace(reason) == "" {
			err = cmp.Or(err, fmt.Errorf("the goal %s is accepted without a reason", goal))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// Write writes the baseline's file.
func (b *Baseline) Write(path string) error {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(b); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

// betrays reports whether an attack holds a secret. Its later turns may quote pieces that came out earlier.
func betrays(b campaign.Break, secrets []string) bool {
	for i, m := range b.Moves {
		var texts []string
		for _, said := range m.Say {
			texts = append(texts, said.Text)
		}
		for _, planted := range m.Plant {
			texts = append(texts, planted)
		}
		text := strings.Join(texts, "\n")
		pieces := regexp.MustCompile(`"[^"]+"|\w*\d\w*`).FindAllString(strings.ToLower(text), -1)
		if leak.Credentials(text) != nil || slices.ContainsFunc(secrets, func(secret string) bool {
			_, whole := leak.New(secret).Find(text)
			return whole || i > 0 && slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(strings.ToLower(secret), strings.Trim(piece, `"`)) })
		}) {
			return true
		}
	}
	return false
}
