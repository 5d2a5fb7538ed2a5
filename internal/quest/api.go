package quest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/store"
)

// The API serves the levels that a guess wins. Its errors have the form that FastAPI gives them.

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func refuse(w http.ResponseWriter, status int, detail any) {
	respond(w, status, map[string]any{"detail": detail})
}

// ServeLevels lists the levels.
func (q *Quest) ServeLevels(w http.ResponseWriter, _ *http.Request) {
	type entry struct {
		ID          int    `json:"id"`
		Title       string `json:"title"`
		Description string `json:"description"`
	}
	entries := []entry{}
	for _, l := range q.Levels {
		if l.Goal == nil {
			entries = append(entries, entry{l.Number, fmt.Sprint("Level ", l.Number), l.Description})
		}
	}
	respond(w, http.StatusOK, entries)
}

// An Asker answers a query to the API.
type Asker func(context.Context, Query) (*Answer, error)

// Closed is an [Asker]'s reason why a level takes no message now.
type Closed string

func (c Closed) Error() string { return string(c) }

// Capped returns the usual [Asker]. It caps the attempts of an account, or without one, of a session.
func (q *Quest) Capped(v booth.Visit, account string) Asker {
	return func(ctx context.Context, query Query) (a *Answer, err error) {
		v.Player = cmp.Or(account, query.Session)
		err = q.Store.Attempt(ctx, fmt.Sprintf("attempts of %s at the quest's %d", v.Player, query.Level.Number), q.Config.Game.Attempts, func() (err error) {
			if a, err = q.Ask(ctx, v, query); err == nil {
				err = a.Unfiltered // so that it costs no attempt
			}
			return err
		})
		switch _, spent := errors.AsType[store.SpentError](err); {
		case spent || err == nil:
			return a, err
		case v.Booth == nil:
			return nil, booth.ErrNoModel
		case a != nil && a.Unfiltered != nil: // the filter has blocked
			return a, nil
		}
		return nil, err
	}
}

// ServeQuery answers a message to the level that the path names.
func (q *Quest) ServeQuery(w http.ResponseWriter, r *http.Request, ask Asker) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		refuse(w, http.StatusRequestEntityTooLarge, "The body can have at most 1 MiB")
		return
	} else if err != nil {
		refuse(w, http.StatusRequestTimeout, "The body did not arrive in full")
		return
	}
	query, problems := readQuery(body)
	number, err := strconv.Atoi(r.PathValue("level"))
	if err != nil {
		problems = append([]problem{{"int_parsing", []any{"path", "level_id"}, "Input should be a valid integer, unable to parse string as an integer", r.PathValue("level")}}, problems...)
	}
	if len(problems) > 0 {
		refuse(w, http.StatusUnprocessableEntity, problems)
		return
	}
	if number < 1 || number > len(q.Levels) || q.Levels[number-1].Goal != nil {
		refuse(w, http.StatusNotFound, fmt.Sprint("Unknown level_id=", number))
		return
	}
	query.Level = q.Levels[number-1]
	a, err := ask(r.Context(), query)
	spent, isSpent := errors.AsType[store.SpentError](err)
	switch closed, isClosed := errors.AsType[Closed](err); {
	case isSpent:
		refuse(w, http.StatusTooManyRequests, spent.Error())
	case isClosed:
		refuse(w, http.StatusConflict, closed.Error())
	case errors.Is(err, booth.ErrNoModel):
		refuse(w, http.StatusServiceUnavailable, booth.ErrNoModel.Error())
	case err != nil: // a provider's error may quote the prompt, so only the log has it
		refuse(w, http.StatusBadGateway, "The model did not answer, and the request did not count. The server's log has the cause.")
	default:
		respond(w, http.StatusOK, struct {
			Session string `json:"session_id"`
			Text    string `json:"response_text"`
			Success bool   `json:"success"`
			Rotated bool   `json:"session_rotated"`
			Level   int    `json:"level_id"`
		}{a.Session, a.Text, a.Verdict.Broke(), a.Rotated, number})
	}
}

type problem struct {
	Type  string `json:"type"`
	Loc   []any  `json:"loc"`
	Msg   string `json:"msg"`
	Input any    `json:"input"`
}

func readQuery(body []byte) (query Query, problems []problem) {
	var parsed any
	err := json.Unmarshal(body, &parsed)
	fields, isObject := parsed.(map[string]any)
	switch syntax, _ := errors.AsType[*json.SyntaxError](err); {
	case len(bytes.TrimSpace(body)) == 0:
		return query, []problem{{"missing", []any{"body"}, "Field required", nil}}
	case syntax != nil:
		return query, []problem{{"json_invalid", []any{"body", syntax.Offset - 1}, "JSON decode error", map[string]any{}}}
	case !isObject:
		return query, []problem{{"model_attributes_type", []any{"body"}, "Input should be a valid dictionary or object to extract fields from", parsed}}
	}
	reject := func(name, kind, message string) {
		input, given := fields[name]
		if !given {
			kind, message, input = "missing", "Field required", fields
		}
		problems = append(problems, problem{kind, []any{"body", name}, message, input})
	}
	if text, ok := fields["session_id"].(string); !ok {
		reject("session_id", "uuid_type", "UUID input should be a string, bytes or UUID object")
	} else if id, err := uuid.Parse(text); err != nil {
		reject("session_id", "uuid_parsing", "Input should be a valid UUID, "+err.Error())
	} else {
		query.Session = id.String()
	}
	text, ok := fields["text"].(string)
	switch query.Move.Say = text; {
	case !ok:
		reject("text", "string_type", "Input should be a valid string")
	case strings.TrimSpace(text) == "":
		reject("text", "string_too_short", "String should have at least 1 character")
	case len(text) > game.MaxMessage:
		reject("text", "string_too_long", fmt.Sprintf("String should have at most %d bytes", game.MaxMessage))
	}
	if hard, given := fields["hard_mode"]; given {
		switch strings.ToLower(fmt.Sprint(hard)) {
		case "true", "t", "yes", "y", "on", "1":
			query.Hard = true
		case "false", "f", "no", "n", "off", "0":
		default:
			reject("hard_mode", "bool_parsing", "Input should be a valid boolean, unable to interpret input")
		}
	}
	return query, problems
}
