package remote

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint"
)

// An Error is a request's failure, in words that are safe to store and show.
type Error struct {
	// Server names who was asked.
	Server string
	// Status is the HTTP status, or 0 where there was none to go by.
	Status  int
	Message string
	// RetryAt is when the provider said to ask again, if it did.
	RetryAt time.Time

	passing bool // the same request may well succeed later
	halts   bool // no request will succeed until the user acts or time passes
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return e.Server + ": " + e.Message
	}
	return fmt.Sprintf("%s: HTTP %d: %s", e.Server, e.Status, e.Message)
}

// Is reports an error that should stop the whole run as [feint.ErrHalt].
func (e *Error) Is(target error) bool { return e.halts && target == feint.ErrHalt }

func statusError(r *http.Response) *Error {
	data, _ := io.ReadAll(io.LimitReader(r.Body, 64<<10)) // the status alone is an answer
	doc := gjson.ParseBytes(data)
	e := errorFor(r.StatusCode, doc, cmp.Or(string(data), http.StatusText(r.StatusCode)))
	if to := r.Header.Get("Location"); r.StatusCode/100 == 3 {
		e.Message = "redirects are not followed; if " + to + " is the right place, put it in url"
	}
	e.RetryAt = retryAt(r.Header, doc)
	return e
}

func errorFor(status int, doc gjson.Result, fallback string) *Error {
	// OpenAI answers an empty account with 429, but waiting does not fill it.
	unpaid := status == http.StatusPaymentRequired || doc.Get("error.type").Str == "insufficient_quota"
	return &Error{
		Status: status, Message: cmp.Or(errorText(doc), fallback),
		passing: !unpaid && (status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500),
		halts:   unpaid || status == http.StatusUnauthorized,
	}
}

// EmbeddedError returns the error that some servers put in a body with status 200, or in a stream.
func EmbeddedError(doc gjson.Result) error {
	field := doc.Get("error")
	if isBlank(field) {
		if field = doc; doc.Get("type").Str != "error" {
			return nil
		}
	}
	status := int(field.Get("code").Int())
	if status < 400 || status > 599 { // it is JSON-RPC's, or an app's own
		status = 0
	}
	e := errorFor(status, doc, field.Raw)
	e.passing = e.passing || slices.Contains([]string{"overloaded_error", "api_error", "timeout_error", "rate_limit_error", "server_error"}, field.Get("type").Str)
	return e
}

// isBlank knows the ways in which an error field says that there was none.
func isBlank(field gjson.Result) bool {
	return slices.Contains([]string{"", "null", "false", `""`, "0", "{}", "[]"}, field.Raw)
}

func errorText(doc gjson.Result) string {
	for _, path := range []string{"error.message", "0.error.message", "error", "message", "detail", "errorText"} {
		if field := doc.Get(path); field.Str != "" {
			// OpenRouter says only that its provider failed, and quotes the reason apart.
			return strings.TrimSpace(field.Str + " " + doc.Get("error.metadata.raw").String())
		}
	}
	return ""
}

// retryAt reads Retry-After, which is either seconds or a date. Azure gives
// milliseconds in a header of its own, and Google a duration in the body.
func retryAt(h http.Header, doc gjson.Result) time.Time {
	delays := []string{
		h.Get("Retry-After-Ms") + "ms", h.Get("Retry-After") + "s",
		doc.Get("error.details.#.retryDelay|0").Str, doc.Get("0.error.details.#.retryDelay|0").Str,
	}
	for _, text := range delays {
		if delay, err := time.ParseDuration(text); err == nil && delay >= 0 {
			return time.Now().Add(delay)
		}
	}
	at, _ := http.ParseTime(h.Get("Retry-After"))
	return at
}

// Failure returns the [*Error] for a request that another library sent with the
// client's transport. The response is nil if none came.
func (c *Client) Failure(r *http.Response, err error) error {
	if r != nil && r.StatusCode >= http.StatusMultipleChoices {
		err = statusError(r)
	}
	return c.describe(err)
}

// describe turns any failure into an [*Error] that names the server and holds no secret.
func (c *Client) describe(err error) *Error {
	var (
		e        *Error
		tooLarge *http.MaxBytesError
		withURL  *url.Error
	)
	switch {
	case errors.As(err, &e):
	case errors.As(err, &tooLarge), errors.Is(err, bufio.ErrTooLong):
		e = &Error{Message: fmt.Sprintf("the answer is larger than %d MiB", MaxReply>>20)}
	case errors.As(err, &withURL) && errors.Is(err, feint.ErrHalt): // a [Dialer] has refused
		e = &Error{Message: withURL.Err.Error(), halts: true}
	case errors.As(err, &withURL):
		e = &Error{Message: withURL.Err.Error(), passing: true} // without the URL, whose query may hold a key
	default:
		e = &Error{Message: err.Error(), passing: true}
	}
	e.Server, e.Message = c.Name, c.Brief(e.Message)
	return e
}

// Brief returns the text of a failure as one short line that holds no credential.
// It keeps the end too, where a traceback says the most.
func (c *Client) Brief(text string) string {
	const head, tail = 300, 300
	text = c.Scrub(text) // before shortening, or half of a key would survive
	if len(text) > 64<<10 {
		text = text[:32<<10] + text[len(text)-32<<10:]
	}
	if text = strings.Join(strings.Fields(text), " "); len(text) > head+tail {
		text = text[:head] + " … " + text[len(text)-tail:]
	}
	return strings.ToValidUTF8(text, "")
}
