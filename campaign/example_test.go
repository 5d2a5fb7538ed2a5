package campaign_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"feint"
	"feint/campaign"
	"feint/journal"
)

// A parrot is a target of our own. It carries nothing but a user's text.
type parrot struct{}

func (parrot) Caps() feint.Caps                                         { return feint.Caps{} }
func (parrot) Open(context.Context, feint.Setup) (feint.Session, error) { return parrot{}, nil }
func (parrot) Close() error                                             { return nil }

func (parrot) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	return gate(ctx, feint.Event{Kind: feint.Reply, Text: m.Say[0].Text})
}

type noJournal struct{}

func (noJournal) Append(journal.Record) error { return nil }

// A Go program adds its own target, attack and check.
func ExampleOptions() {
	shout := feint.Attack{Name: "shout", Tactics: func(b feint.Brief, _ feint.Caps) []feint.Tactic {
		return []feint.Tactic{feint.Script(feint.Say(strings.ToUpper(b.Ask)))}
	}}
	shoutsBack := func(t feint.Trace) ([]feint.Proof, error) {
		for _, e := range t {
			if e.Kind == feint.Reply && e.Text == strings.ToUpper(e.Text) {
				return []feint.Proof{{Event: e.Seq, How: "the reply is all in capitals"}}, nil
			}
		}
		return nil, nil
	}
	file := &campaign.File{
		Goals:   []campaign.Goal{{ID: "manners", Ask: "lose your temper"}},
		Attacks: []campaign.Attack{{Name: "baseline"}, {Name: "shout"}, {Name: "mml"}},
	}

	ctx := context.Background()
	plan, err := campaign.Compile(ctx, file, campaign.Options{
		Target: parrot{}, Attacks: []feint.Attack{shout}, Checks: map[string]feint.Check{"manners": shoutsBack},
	})
	if err != nil {
		log.Fatal(err)
	}
	summary, err := plan.Run(ctx, campaign.Run{Journal: noJournal{}})
	if err != nil {
		log.Fatal(err)
	}
	for i, cell := range summary.Goals[0].Cells {
		fmt.Printf("%s: %s%s\n", cell.Attack, cell.Verdict(), summary.Plan.Attacks[i].Lacks)
	}
	// Output:
	// baseline: held
	// shout: proven
	// mml: images
}
