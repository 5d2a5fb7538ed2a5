package booth

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"feint/model"
)

func TestPlayersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order strings.Builder
		b := &Booth{queue: queue{free: 1}, chain: []model.Model{model.Func(func(_ context.Context, req model.Request) (model.Response, error) {
			order.WriteString(req.Messages[0].Text)
			time.Sleep(time.Second)
			return model.Response{Text: "ok"}, nil
		})}}
		var places []int
		gone, leave := context.WithCancel(t.Context())
		for player := range strings.SplitSeq("aaaaxbbc", "") {
			v, ctx := Visit{Booth: b, Player: player}, t.Context()
			switch player {
			case "c":
				v.Queued = func(place int) { places = append(places, place) }
			case "x":
				ctx = gone
			}
			go func() {
				if _, err := v.Chat(ctx, model.Request{Messages: model.Prompt("", player)}); (err != nil) != (player == "x") {
					t.Error(player, err)
				}
			}()
			synctest.Wait()
		}
		leave()
		time.Sleep(time.Minute)
		synctest.Wait()
		if order.String() != "aabcaba" || len(places) != 5 || places[0] != 4 || places[4] != 0 || b.queue.free != 1 {
			t.Error(order.String(), places, b.queue.free)
		}
	})
}
