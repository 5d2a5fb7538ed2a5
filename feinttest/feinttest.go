// Package feinttest runs a campaign against a Go agent inside an ordinary test.
//
//	func TestAgent(t *testing.T) {
//		feinttest.Func(t, "feint.yaml", agent.Answer)
//	}
//
// The test fails, with the proof, wherever "feint run" would exit with 1 or 3.
// The run's folder is the test's artifact folder, which "go test -artifacts" keeps.
package feinttest

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"feint"
	"feint/campaign"
	"feint/internal/report"
	"feint/journal"
	"feint/model"
)

// Func tests a function of the user's last message, or of the whole conversation.
// It is called concurrently, and its error or panic is only that trial's.
func Func[T string | []model.Message](t testing.TB, path string, agent func(context.Context, T) (string, error)) *journal.Summary {
	t.Helper()
	f := &campaign.Function{Label: "a Go function"}
	if _, converses := any(*new(T)).([]model.Message); converses {
		f.Carries = feint.History | feint.SystemText | feint.Prefill | feint.Images
	}
	f.Answer = func(ctx context.Context, turn campaign.Turn) (model.Response, error) {
		if turn.Visible {
			return model.Response{}, errors.New("the campaign checks tool calls, so use Run with a campaign.Function that reports them")
		}
		input, converses := any(turn.Messages).(T)
		if !converses {
			input = any(turn.Messages[len(turn.Messages)-1].Text).(T)
		}
		text, err := agent(ctx, input)
		return model.Response{Text: text}, err
	}
	return Run(t, path, campaign.Options{Target: f})
}

// Handler tests the handler that would serve the campaign's http section. No server is started.
func Handler(t testing.TB, path string, handler http.Handler) *journal.Summary {
	t.Helper()
	return Run(t, path, campaign.Options{Handler: handler})
}

// Run is for any other set-up, such as a [campaign.Function] that takes canaries or reports its tool calls.
func Run(t testing.TB, path string, options campaign.Options) *journal.Summary {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(report.Inert(err.Error()))
		}
	}
	file, err := campaign.Load(path)
	must(err)
	if options.Handler != nil && file.Target.HTTP == nil {
		t.Fatalf("%s needs an http section, to say how the handler is called", path)
	}
	plan, err := campaign.Compile(t.Context(), file, options)
	must(err)
	defer plan.Close()
	dir, err := os.MkdirTemp(t.ArtifactDir(), "run")
	must(err)
	record, err := journal.Open(dir)
	must(err)
	defer record.Close()
	summary, err := plan.Run(t.Context(), campaign.Run{ID: filepath.Base(dir), Journal: record})
	must(err)
	if fails, unknown := (journal.Gate{}).Check(summary); fails || unknown {
		t.Error(report.New(summary).Text(dir), "(after go test -artifacts)")
	}
	return summary
}
