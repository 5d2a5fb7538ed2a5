package model

import (
	"net/http"

	"feint/remote"
)

// ReadChat reads a chat completion, streamed or not, that another client asked for.
func ReadChat(r *http.Response) (Response, error) { return read(openAI{}, r) }

// ReadMessage is [ReadChat] for Anthropic's Messages.
func ReadMessage(r *http.Response) (Response, error) { return read(anthropic{}, r) }

func read(p protocol, r *http.Response) (Response, error) {
	if remote.Streams(r) {
		return p.stream(r, nil)
	}
	doc, err := remote.ReadJSON(r)
	if err != nil {
		return Response{}, err
	}
	return p.response(doc)
}
