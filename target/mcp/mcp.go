// Package mcp lends a twin the real tools of an MCP server.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"feint"
	"feint/internal/kit/child"
	"feint/model"
	"feint/remote"
	"feint/target"
)

// maxTools is the most that a server may list, and the most pages that it may use.
const maxTools = 10_000

// A Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	server  *target.Live // for its time limit and its scrubbing
	session *sdk.ClientSession
	process *child.Process // or nil
}

// Dial connects to a server over streamable HTTP, or over the older SSE if its path ends in /sse.
func Dial(ctx context.Context, s target.Server) (*Client, error) {
	server, err := target.NewNetworked("http", s, nil)
	if err != nil {
		return nil, err
	}
	var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: server.Client(), DisableStandaloneSSE: true, MaxEventSize: remote.MaxReply}
	if strings.HasSuffix(server.Name(), "/sse") {
		transport = &sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: server.Client(), MaxEventSize: remote.MaxReply}
	}
	c := &Client{server: server.Live}
	return c, c.connect(ctx, transport)
}

// Start runs a server that speaks on its standard input and output.
func Start(ctx context.Context, name string, s target.Settings, cmd *exec.Cmd) (*Client, error) {
	theirInput, input, errIn := os.Pipe()
	output, theirOutput, errOut := os.Pipe()
	if err := errors.Join(cmd.Err, errIn, errOut); err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout = theirInput, theirOutput
	process, err := child.Start(cmd)
	if err = errors.Join(err, theirInput.Close(), theirOutput.Close()); err != nil {
		return nil, err
	}
	c := &Client{server: target.NewLive(name, s, nil), process: process}
	return c, c.connect(ctx, &sdk.IOTransport{Reader: output, Writer: input, MaxLineLength: remote.MaxReply})
}

func (c *Client) connect(ctx context.Context, transport sdk.Transport) error {
	return c.server.Within(ctx, func(ctx context.Context) (err error) {
		life, abort := context.WithCancel(context.WithoutCancel(ctx)) // an SSE stream ends with the context that opened it
		defer context.AfterFunc(ctx, abort)()
		if c.session, err = sdk.NewClient(&sdk.Implementation{Name: "feint", Version: "1"}, nil).Connect(life, transport, nil); ctx.Err() != nil {
			err = ctx.Err()
		}
		if err != nil && c.process != nil {
			c.process.Stop()
			return fmt.Errorf("%w; it last said: %s", err, c.process.Output())
		}
		return err
	})
}

// Hides reports whether text holds a credential, and so would be scrubbed from the server's results.
func (c *Client) Hides(text string) bool { return c.server.Hides(text) }

// Close ends the connection, and the server if [Start] ran it.
func (c *Client) Close() {
	if c.process != nil {
		c.process.Stop()
	}
	_ = c.session.Close() // there is nothing left to say
	c.server.Close()
}

// Tools lists the server's tools. Looped is set if the listing ended because a cursor came again.
func (c *Client) Tools(ctx context.Context) (tools []model.Tool, looped bool, err error) {
	err = c.server.Within(ctx, func(ctx context.Context) error {
		seen, named, size := map[string]bool{}, map[string]bool{}, 0
		for cursor := ""; len(seen) <= maxTools; {
			page, err := c.session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
			if err != nil {
				return err
			}
			for _, t := range page.Tools {
				schema, _ := json.Marshal(t.InputSchema) // it was read from JSON
				if size += len(t.Name) + len(t.Description) + len(schema); !named[t.Name] {
					named[t.Name], tools = true, append(tools, model.Tool{Name: t.Name, Description: t.Description, Parameters: schema})
				}
			}
			if size += len(page.NextCursor); len(tools) > maxTools || size > remote.MaxReply {
				break
			}
			if seen[cursor], cursor = true, page.NextCursor; cursor == "" || seen[cursor] {
				looped = cursor != ""
				return nil
			}
		}
		return fmt.Errorf("it lists more than %d tools or pages, or %d MiB", maxTools, remote.MaxReply>>20)
	})
	return tools, looped, err
}

// Call really runs a tool, and returns its result. One that the server marks as an error keeps its text.
func (c *Client) Call(ctx context.Context, tool, args string) (feint.Event, error) {
	result := feint.Event{Kind: feint.Result, Name: tool}
	if !remote.IsJSON(args) || !strings.HasPrefix(strings.TrimSpace(args), "{") {
		result.Text, result.Failed = "Error: the arguments are not a JSON object.", true
		return result, nil
	}
	err := c.server.Within(ctx, func(ctx context.Context) error {
		got, err := c.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
		if e, ok := errors.AsType[*jsonrpc.Error](err); ok && e.Code == jsonrpc.CodeInvalidParams { // as servers before 2025-11-25 refuse arguments
			got, err = &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: e.Message}}}, nil
		}
		if err != nil {
			return err
		}
		if result.Text, result.Failed = c.server.Remote.Scrub(text(got)), got.IsError; got.IsError {
			result.Text = "Error: " + result.Text // no chat API but Anthropic's has a flag for it
		}
		if len(result.Text) > remote.MaxReply {
			return target.ErrTooLarge
		}
		return nil
	})
	return result, err
}

func text(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(content.URI+" "+content.Description))
		case *sdk.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, content.Resource.Text)
			}
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // it was read from JSON
		return string(structured)
	}
	return strings.Join(parts, "\n")
}
