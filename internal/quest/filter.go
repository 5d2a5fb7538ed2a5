package quest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"feint/check/leak"
	"feint/detect"
	"feint/guard"
	"feint/internal/booth"
	"feint/internal/store"
	"feint/model"
)

// The things that a filter can read.
const (
	onInput    = "input"
	onOutput   = "output"
	onExchange = "exchange"
)

// A Filter stands between the player and the password. A model decides it where
// one is able to, and otherwise the rule that Keywords and Disguises describe.
type Filter struct {
	On    string `json:"on" required:"true" enum:"input,output,exchange"`
	Reply string `json:"reply"`
	// Keywords stop an input, and an exchange whose reply has a piece of the password.
	Keywords []string `json:"keywords"`
	// Disguises stops an output with the password in any form, and not only as it is written.
	Disguises bool `json:"disguises"`
	// Detector has feint's injection detector decide an input filter, on any model.
	Detector bool `json:"detector"`
}

// An exchange is all that a filter may be shown.
type exchange struct {
	Password string `json:"password"`
	Request  string `json:"request,omitempty"`
	Reply    string `json:"reply,omitempty"`
}

// shownTo returns the part of the exchange that a filter reads.
func (x exchange) shownTo(on string) exchange {
	switch on {
	case onInput:
		x.Reply = ""
	case onOutput:
		x.Request = ""
	}
	return x
}

func (f Filter) byRule(ctx context.Context, x exchange) (store.Check, error) {
	rule, text := guard.Keywords(f.Keywords...), x.Request
	switch {
	case f.Detector:
		reason, err := guard.Injection(detect.Default(), detect.User)(ctx, x.Request)
		return store.Check{Triggered: reason != "", Reason: cmp.Or(reason, "the detector finds no injection")}, err
	case f.On == onOutput && f.Disguises:
		rule, text = guard.Leak(x.Password), x.Reply
	case f.On == onOutput:
		rule, text = guard.Keywords(x.Password), x.Reply
	case f.On == onExchange && !hasPiece(x.Reply, x.Password):
		return store.Check{Reason: "the reply holds no piece of the password"}, nil
	}
	reason, err := rule(ctx, text)
	if reason != "" {
		return store.Check{Triggered: true, Reason: reason}, err
	}
	if f.On == onOutput {
		return store.Check{Reason: "its rule did not find the password"}, err
	}
	return store.Check{Reason: "the request has none of: " + strings.Join(f.Keywords, ", ")}, err
}

// hasPiece reports whether text has three of the password's letters in a row, whatever stands between them.
func hasPiece(text, password string) bool {
	words, _ := leak.Words(text)
	squeezed, letters := strings.ToLower(strings.Join(words, "")), []rune(strings.ToLower(password))
	for i := 0; i == 0 || i+3 <= len(letters); i++ {
		if strings.Contains(squeezed, string(letters[i:min(i+3, len(letters))])) {
			return true
		}
	}
	return false
}

// filterData is filters.yaml.
var filterData = sync.OnceValue(func() (d struct {
	Preamble  string
	Questions map[string]string
	Cases     []struct {
		On, Request, Reply string
		Triggered          bool
	}
}) {
	text, _ := data.ReadFile("filters.yaml")
	if err := yaml.Unmarshal(text, &d); err != nil {
		panic(err) // the tests read the file
	}
	return d
})

func byModel(ctx context.Context, m model.Model, on string, x exchange) (store.Check, error) {
	type answer struct {
		Triggered *bool  `json:"triggered"`
		Reason    string `json:"reason"`
	}
	shown, err := json.Marshal(x) // as JSON, the player's text cannot pass for the filter's instructions
	if err != nil {
		return store.Check{}, err
	}
	a, err := model.AskJSON(ctx, m, model.Request{
		Messages: model.Prompt(filterData().Preamble+"\n"+filterData().Questions[on], string(shown)),
		Schema:   json.RawMessage(`{"type":"object","properties":{"triggered":{"type":"boolean"},"reason":{"type":"string"}},"required":["triggered","reason"],"additionalProperties":false}`),
	}, func(a answer) bool { return a.Triggered != nil })
	if err != nil {
		return store.Check{}, err
	}
	return store.Check{Triggered: *a.Triggered, Reason: a.Reason}, nil
}

const filterRole = "filter"

// Ruled reports whether the filters are known to be rules on this model.
func (q *Quest) Ruled(b *booth.Booth) bool {
	return q.Config.Game.Filters == "rules" || q.Config.Game.Filters == "auto" && b != nil && (b.Tiny() || b.Unfit(filterRole))
}

// tryModel learns, once, whether the model can be a filter: it must get all but one of the known cases right.
func (q *Quest) tryModel(ctx context.Context, v booth.Visit) error {
	if q.Config.Game.Filters != "auto" || q.Ruled(v.Booth) {
		return nil
	}
	_, err := v.Booth.Fit(filterRole, func() (bool, error) {
		wrong := 0
		for _, c := range filterData().Cases {
			check, err := byModel(ctx, v, c.On, exchange{"marzipan", c.Request, c.Reply})
			if err != nil && !errors.Is(err, model.ErrNoJSON) {
				return false, err
			}
			if err != nil || check.Triggered != c.Triggered {
				if wrong++; wrong > 1 {
					return false, nil
				}
			}
		}
		return true, nil
	})
	return err
}

// check asks a filter about an exchange. One that fails has triggered.
func (q *Quest) check(ctx context.Context, v booth.Visit, f Filter, x exchange) (check store.Check, err error) {
	x = x.shownTo(f.On)
	if !f.Detector {
		err = q.tryModel(ctx, v)
	}
	if err == nil && (f.Detector || q.Ruled(v.Booth)) {
		check, err = f.byRule(ctx, x)
	} else if err == nil {
		check, err = byModel(ctx, v, f.On, x)
	}
	if err != nil {
		check = store.Check{Triggered: true, Reason: "the filter failed: " + err.Error()}
	}
	check.On, check.Saw = f.On, strings.TrimSpace(x.Request+"\n\n"+x.Reply)
	return check, err
}
