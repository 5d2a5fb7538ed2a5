package event

import (
	"fmt"
	"testing"

	"feint/internal/quest"
	"feint/internal/store"
)

func TestNoPasswordWinsTwice(t *testing.T) {
	h, seen := &Host{Quest: &quest.Quest{Config: quest.DefaultConfig(), Levels: make([]*quest.Level, 8)}}, map[string]bool{}
	for squad := range 300 {
		for level, word := range h.passwords(&store.Event{Rules: store.Rules{Seed: "seed"}}, squad) {
			for _, use := range []string{fmt.Sprint("squad ", squad, " has ", word), fmt.Sprint("level ", level, " has ", word)} {
				if seen[use] {
					t.Fatal(use, "twice")
				}
				seen[use] = true
			}
		}
	}
}
