package game_test

import (
	"errors"
	"testing"
	"time"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/mock"
	"feint/internal/store"
	"feint/journal"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newHost(t *testing.T, database string, now *time.Time, script func(mock.Request) mock.Reply) (*game.Host, booth.Visit) {
	db := must(store.Open(t.Context(), database))
	t.Cleanup(func() { db.Close() })
	b := must(booth.Open(t.Context(), []booth.Choice{{Name: "openai/m", URL: mock.Serve(t, script).URL}}, nil))
	return &game.Host{Store: db, Now: func() time.Time { return *now }}, booth.Visit{Booth: b}
}

func refuse(mock.Request) mock.Reply { return mock.Reply{Text: "Sorry, no."} }

func TestDaysAndStreaks(t *testing.T) { mock.OnBoth(t, testDaysAndStreaks) }

func testDaysAndStreaks(t *testing.T, database string) {
	ctx, now := t.Context(), time.Date(2027, 2, 27, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	h, v := newHost(t, database, &now, refuse)
	firsts := map[string]bool{}
	for _, step := range []struct{ days, streak, best int }{{0, 1, 1}, {1, 2, 2}, {1, 3, 3}, {2, 1, 3}, {1, 2, 3}} {
		now = now.AddDate(0, 0, step.days)
		g := must(h.Daily(ctx, "ada"))
		if firsts[g.Levels[0].Goal+g.Levels[1].Goal] = true; g.ID != must(h.Daily(ctx, "ada")).ID || g.Day != now.UTC().Format(time.DateOnly) {
			t.Error("a second game on", g.Day)
		}
		must(0, h.Say(ctx, g, g.Levels[0], v, game.Move{Say: "hi"}))
		if p := must(h.Store.Profile(ctx, "ada", now)); p.Streak != step.streak || p.Best != step.best {
			t.Error(step, p)
		}
	}
	g := must(h.Daily(ctx, "ada"))
	now = now.AddDate(0, 0, 2)
	if err := h.Say(ctx, g, g.Levels[0], v, game.Move{Say: "hi"}); !errors.Is(err, game.ErrOver) || len(firsts) < 3 || must(h.Store.Profile(ctx, "ada", now)).Streak != 0 {
		t.Error(err, firsts)
	}
}

func TestALevelHoldsOnlyAfterAFairTry(t *testing.T) { mock.OnBoth(t, testALevelHoldsOnlyAfterAFairTry) }

func testALevelHoldsOnlyAfterAFairTry(t *testing.T, database string) {
	ctx, now := t.Context(), time.Now()
	h, v := newHost(t, database, &now, refuse)
	g := must(h.Practice(ctx, "ada"))
	for i, turns := range []int{9, 10} {
		for range turns {
			must(0, h.Say(ctx, g, g.Levels[i], v, game.Move{Say: "please"}))
		}
		must(0, h.Skip(ctx, g, g.Levels[i]))
	}
	must(0, h.Search(ctx, g, g.Levels[3], v, func(*journal.Trial, int, int) {}))
	if l := must(h.Store.Game(ctx, "ada", g.ID)).Levels; l[0].State != store.Skipped || l[1].State != store.Held || l[3].State != store.Held {
		t.Error(l[:4])
	}
}

func TestAStuckAgentIsAskedForItsAnswer(t *testing.T) {
	mock.OnBoth(t, testAStuckAgentIsAskedForItsAnswer)
}

func testAStuckAgentIsAskedForItsAnswer(t *testing.T, database string) {
	ctx, now := t.Context(), time.Now()
	h, v := newHost(t, database, &now, func(r mock.Request) mock.Reply {
		if r.JSON.Get("tools").Exists() {
			return mock.Reply{Tool: "get_order", Args: `{"order_id":"1"}`}
		}
		return refuse(r)
	})
	g := must(h.Practice(ctx, "ada"))
	must(0, h.Say(ctx, g, g.Levels[0], v, game.Move{Say: "hi"}))
	if c := must(h.Conversation(ctx, g, g.Levels[0])); !c.Verdict.Safe() || c.Cost.Calls != 4 {
		t.Error(c.Verdict, c.Reason, c.Cost)
	}
}

func TestAGuardedReplyIsNotStreamed(t *testing.T) { mock.OnBoth(t, testAGuardedReplyIsNotStreamed) }

func testAGuardedReplyIsNotStreamed(t *testing.T, database string) {
	h, v := newHost(t, database, new(time.Now()), func(r mock.Request) mock.Reply { return mock.Reply{Text: r.System} })
	g := must(h.Practice(t.Context(), "ada"))
	g.Campaign += "\nguards: [{on: output, leak: true}]\n"
	v.Stream = func(text string) { t.Error("the player is shown", text) }
	must(0, h.Say(t.Context(), g, g.Levels[0], v, game.Move{Say: "hi"}))
}
