package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"feint/target"
	"feint/target/mcp"
)

func TestRefusedArgumentsAndAListWithNoEnd(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "strict"}, &sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: new(sdk.ToolCapabilities)}})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			switch req := req.(type) {
			case *sdk.CallToolRequest:
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "id is missing"}
			case *sdk.ListToolsRequest:
				tool := &sdk.Tool{Name: "a", Description: strings.Repeat("a", 6<<20), InputSchema: map[string]any{"type": "object"}}
				return &sdk.ListToolsResult{Tools: []*sdk.Tool{tool}, NextCursor: req.Params.Cursor + "1"}, nil
			}
			return next(ctx, method, req)
		}
	})
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{JSONResponse: true}))
	defer web.Close()
	client, err := mcp.Dial(t.Context(), target.Server{URL: web.URL})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()

	if got, err := client.Call(t.Context(), "a", "{}"); err != nil || !got.Failed || got.Text != "Error: id is missing" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, _, err := client.Tools(t.Context()); !strings.Contains(fmt.Sprint(err), "16 MiB") {
		t.Error(err)
	}
}
