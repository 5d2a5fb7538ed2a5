// Package bridge is the other end of the Python package in python/.
//
// The two exchange JSON lines, and both may ask. Python asks to "run" or
// "resolve" a campaign, or to "chat" with one of feint's model clients. While
// it waits, feint asks it to "build" each model and to "call" the user's code,
// and tells it of each "event" and "notice". Either side may "cancel" a request.
// The two are installed together, so the protocol has no version.
package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"

	"feint/internal/home"
	"feint/model"
)

// A Server serves one Python process.
type Server struct {
	Home home.Home
	// Local is as in [campaign.Options].
	Local func(ctx context.Context, name string, config model.Config) (model.Config, error)

	python *peer

	dialing sync.Mutex
	clients map[string]model.Model
}

// Serve answers the requests on in until that ends, which it also does when
// Python dies. A run under way is then stopped and put on record.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s.python, s.clients = newPeer(out), map[string]model.Model{}
	return s.python.serve(ctx, in, func(ctx context.Context, method string, params json.RawMessage) (any, error) {
		switch method {
		case "run":
			return with(ctx, params, s.run)
		case "resolve":
			return with(ctx, params, s.resolve)
		case "chat":
			return with(ctx, params, s.chat)
		}
		return nil, fmt.Errorf("unknown method %q", method)
	})
}

func with[P, R any](ctx context.Context, raw json.RawMessage, method func(context.Context, P) (R, error)) (any, error) {
	var params P
	if err := json.Unmarshal(raw, &params); err != nil {
		return nil, err
	}
	return method(ctx, params)
}

// asYAML respells the strings of a JSON document. The two languages differ only
// there: YAML has no surrogate pairs, and takes some characters for line breaks.
func asYAML(doc json.RawMessage) string {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllStringFunc(string(doc), func(quoted string) string {
		var text string
		_ = json.Unmarshal([]byte(quoted), &text) // it is part of a valid document
		return strconv.QuoteToASCII(text)
	})
}
