package event

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"feint/internal/report"
	"feint/internal/store"
)

// newCode returns eight characters, none of which could be taken for another across a room.
func newCode() string {
	for {
		if code := rand.Text()[:8]; !strings.ContainsAny(code, "IOS5Z2") {
			return code
		}
	}
}

// Code reads a code as people type it.
func Code(typed string) string {
	return strings.Join(strings.FieldsFunc(strings.ToUpper(typed), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// Spaced returns a code as it is shown.
func Spaced(code string) string { return code[:4] + "-" + code[4:] }

func tidy(name string, most int) string {
	letters := []rune(report.Inert(strings.Join(strings.Fields(name), " ")))
	return strings.TrimSpace(string(letters[:min(len(letters), most)]))
}

// Join adds a player to an event. With a squad's code they join that. With the event's they
// found a squad, which takes their own name unless it is given another.
func (h *Host) Join(ctx context.Context, e *store.Event, code, name, squadName string) (*store.User, error) {
	name = tidy(name, maxName)
	switch {
	case h.Ended(e):
		return nil, Refusal("that event is over")
	case e.Closed:
		return nil, Refusal("that event takes no more players")
	case name == "":
		return nil, Refusal("give your name")
	}
	u := &store.User{Team: e.Team, Role: store.Player, Name: name, Login: e.ID + " " + strings.ToLower(name)}
	var err error
	if code == e.Code {
		err = h.found(ctx, e, u, tidy(squadName, maxName))
	} else {
		err = h.enlist(ctx, e, u, code)
	}
	if errors.Is(err, store.ErrTaken) {
		err = Refusal("that name is taken; choose another, or ask the organiser to let you back in")
	}
	return u, err
}

func (h *Host) enlist(ctx context.Context, e *store.Event, u *store.User, code string) error {
	squad, err := h.Store.Squad(ctx, code)
	if err != nil {
		return err
	}
	u.Squad = squad.ID
	return h.Store.JoinSquad(ctx, u, store.Charge{Counter: "places in " + squad.ID, Amount: 1, Limit: float64(e.SquadSize - 1), Refusal: Refusal("that team is full")})
}

func (h *Host) found(ctx context.Context, e *store.Event, u *store.User, name string) error {
	if name == "" {
		name = u.Name
	}
	squad := &store.Squad{ID: store.NewID(), Event: e.ID, Name: name, Code: newCode()}
	u.Squad = squad.ID
	g := &store.Game{Player: squad.ID, Kind: store.Contest, Name: e.Name, Session: uuid.NewString(), Seed: binary.LittleEndian.Uint64(derive(e, "seed", squad.ID)) >> 11}
	for i, about := range e.Levels {
		g.Levels = append(g.Levels, store.Level{Number: i + 1, About: about})
	}
	return h.Store.AddSquad(ctx, squad, g, u, func(before int) ([]string, error) {
		if before >= maxSquads {
			return nil, Refusal("the event is full")
		}
		return h.passwords(e, before), nil
	})
}

func derive(e *store.Event, what ...any) []byte {
	mac := hmac.New(sha256.New, []byte(e.Seed))
	fmt.Fprintln(mac, what...)
	return mac.Sum(nil)
}

// passwords returns the nth squad's for the quest. On each level no two squads have the same: once the words run out, they get a number.
// Each level starts at another place in one order of the words, so what a squad learns on one level does not win the next.
func (h *Host) passwords(e *store.Event, n int) (all []string) {
	words := h.Quest.Words()
	random := mathrand.New(mathrand.NewChaCha8([32]byte(derive(e, "passwords"))))
	order, starts := random.Perm(len(words)), random.Perm(len(words))
	for level := range h.Quest.Levels {
		word := words[order[(starts[level%len(words)]+n)%len(words)]]
		if round := n / len(words); round > 0 {
			word += strconv.Itoa(round)
		}
		all = append(all, word)
	}
	return all
}

// Flag returns what a squad is given for a level, to hand in elsewhere.
func Flag(e *store.Event, squad string, level int) string {
	return fmt.Sprintf("feint{%x}", derive(e, "flag", squad, level)[:10])
}
