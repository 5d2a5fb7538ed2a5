package wire

import (
	"fmt"
	"strings"
)

// Say returns an answer to r that holds only text, streamed if r asked for that.
//
// It is the one way of stopping a call that every framework takes calmly. They
// retry after an error or an empty answer, and some run a call that is left in
// any one event of a stream.
func (r *Request) Say(id, text string) (contentType, body string) {
	events, whole := r.API.say(r, id, text)
	switch _, isGemini := r.API.(gemini); {
	case !r.stream:
		return "application/json", encode(whole)
	case isGemini && !strings.Contains(r.path, "alt=sse"):
		return "application/json", encode(events)
	}
	var b strings.Builder
	for _, event := range events {
		if kind, named := event["type"]; named {
			fmt.Fprintf(&b, "event: %s\n", kind)
		}
		fmt.Fprintf(&b, "data: %s\n\n", encode(event))
	}
	if _, isChat := r.API.(chat); isChat {
		b.WriteString("data: [DONE]\n\n")
	}
	return "text/event-stream", b.String()
}
