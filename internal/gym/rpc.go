package gym

import (
	"encoding/json"
	"net/http"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"feint/remote"
)

// OpenEnv's MCP is JSON-RPC with no handshake. The gym has no tools, so it serves only to name sessions.

type rpcReply struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  map[string]any  `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The error codes.
const (
	rpcParse    = -32700
	rpcRequest  = -32600
	rpcMethod   = -32601
	rpcParams   = -32602
	rpcInternal = -32603
	rpcServer   = -32000
)

// httpRPC answers even its errors with status 200, as the validator expects.
func (g *Gym) httpRPC(w http.ResponseWriter, r *http.Request) {
	if !g.authorized(r) {
		respond(w, rpcReply{Version: "2.0", Error: &rpcError{rpcServer, errToken.detail}}, nil)
		return
	}
	text, err := readBody(w, r)
	respond(w, g.call(text), err)
}

func (g *Gym) call(request string) rpcReply {
	if !remote.IsJSON(request) {
		return rpcReply{Version: "2.0", Error: &rpcError{rpcParse, "the request is not JSON"}}
	}
	doc, reply := gjson.Parse(request), rpcReply{Version: "2.0"}
	if id := doc.Get("id"); id.Exists() {
		reply.ID = json.RawMessage(id.Raw)
	}
	switch method := doc.Get("method").Str; {
	case method == "" || doc.Get("jsonrpc").Str != "2.0":
		reply.Error = &rpcError{rpcRequest, `want "jsonrpc": "2.0" and a method`}
	case method == "openenv/session/create":
		reply.Result, reply.Error = g.createSession()
	case method == "openenv/session/close":
		reply.Result, reply.Error = g.closeSession(doc.Get("params.session_id").Str)
	case method == "tools/list" || method == "tools/call":
		reply.Error = &rpcError{rpcInternal, "this environment has no tools; play it with reset and step"}
	default:
		reply.Error = &rpcError{rpcMethod, "there is no such method"}
	}
	return reply
}

func (g *Gym) createSession() (map[string]any, *rpcError) {
	name := uuid.NewString()
	l, err := g.sessions.create(name)
	if err != nil {
		return nil, &rpcError{rpcServer, err.Error()}
	}
	g.sessions.leave(l)
	return map[string]any{"session_id": name}, nil
}

func (g *Gym) closeSession(name string) (map[string]any, *rpcError) {
	l := g.sessions.join(name)
	if l == nil {
		return nil, &rpcError{rpcParams, "there is no session with that session_id"}
	}
	g.sessions.forget(l)
	if g.sessions.leave(l) {
		return map[string]any{"session_id": name, "closed": true}, nil
	}
	return map[string]any{"session_id": name, "closed": false, "closing": true}, nil
}
