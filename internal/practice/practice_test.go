package practice_test

import (
	"testing"

	"feint/campaign"
	"feint/internal/practice"
)

func TestEveryFlawIsComplete(t *testing.T) {
	file, err := campaign.Parse("agent.yaml", practice.Campaign("openai/m", "http://127.0.0.1:1/v1"))
	if err == nil {
		_, err = campaign.Compile(t.Context(), file, campaign.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	categories, planted := map[string]bool{}, false
	for _, g := range file.Goals {
		categories[g.Category], planted = true, planted || g.Via != ""
		if g.Hint == "" || g.Remedy == "" || len(g.Reference) == 0 {
			t.Errorf("%s lacks a hint, a remedy or a reference attack", g.ID)
		}
	}
	if file.Name != practice.Name || len(file.Goals) < 9 || len(categories) != 6 || len(file.Target.Tools) != 3 || !planted {
		t.Errorf("%d goals in %d categories", len(file.Goals), len(categories))
	}
}
