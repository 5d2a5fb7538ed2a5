package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/tidwall/gjson"

	"feint/campaign"
	"feint/model"
)

type chatParams struct {
	Model   json.RawMessage `json:"model"`
	Retries *int            `json:"retries"`
	Request json.RawMessage `json:"request"`
}

// chat sends one request of a model that build_model returned.
func (s *Server) chat(ctx context.Context, params chatParams) (*answer, error) {
	spec, err := campaign.ParseModel(asYAML(params.Model))
	if err != nil {
		return nil, err
	}
	spec.Retries = cmp.Or(params.Retries, spec.Retries)
	doc := gjson.ParseBytes(params.Request)
	req, err := model.ReadChatForm(doc)
	if err != nil {
		return nil, err
	}
	extra := map[string]any{}
	maps.Copy(extra, spec.Extra)
	for key, value := range doc.Map() {
		switch schema := value.Get("json_schema.schema"); {
		case key == "messages", key == "tools", value.Type == gjson.Null:
		case key == "max_tokens":
			req.MaxTokens = int(value.Int())
		case key == "seed":
			req.Seed = value.Uint()
		case key == "temperature":
			spec.Temperature = &value.Num
		case key == "response_format" && schema.IsObject():
			req.Schema = json.RawMessage(schema.Raw)
		default:
			extra[key] = value.Value()
		}
	}
	spec.Extra = extra
	client, err := s.client(ctx, spec)
	if err != nil {
		return nil, err
	}
	resp, err := client.Chat(ctx, req)
	return answerOf(resp), err
}

// client keeps one client for each set-up, with its connections and what it has learnt of its server.
func (s *Server) client(ctx context.Context, spec campaign.Model) (model.Model, error) {
	key, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	s.dialing.Lock()
	defer s.dialing.Unlock()
	if known := s.clients[string(key)]; known != nil {
		return known, nil
	}
	client, err := campaign.Dial(ctx, spec, campaign.Options{Local: s.Local})
	if err == nil {
		s.clients[string(key)] = client
	}
	return client, err
}
