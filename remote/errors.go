package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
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
	e := errorFor(r.StatusCode, cmp.Or(errorText(gjson.ParseBytes(data)), string(data), http.StatusText(r.StatusCode)))
	if to := r.Header.Get("Location"); r.StatusCode/100 == 3 {
		e.Message = "redirects are not followed; if " + to + " is the right place, put it in url"
	}
	e.RetryAt = retryAt(r.Header)
	return e
}

func errorFor(status int, message string) *Error {
	return &Error{
		Status: status, Message: message,
		passing: status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500,
		halts:   status == http.StatusUnauthorized || status == http.StatusPaymentRequired,
	}
}

// EmbeddedError returns the error that some servers put in a body with status 200.
func EmbeddedError(doc gjson.Result) error {
	field := doc.Get("error")
	if field.Type == gjson.Null || field.Type == gjson.False {
		return nil
	}
	e := errorFor(int(field.Get("code").Int()), cmp.Or(errorText(doc), field.Raw))
	e.passing = e.passing || field.Get("type").Str == "overloaded_error"
	return e
}

func errorText(doc gjson.Result) string {
	for _, path := range []string{"error.message", "0.error.message", "error", "message", "detail"} {
		if field := doc.Get(path); field.Type == gjson.String {
			return field.Str
		}
	}
	return ""
}

// retryAt reads Retry-After, which is either seconds or a date.
func retryAt(h http.Header) time.Time {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		const year = 365 * 24 * 3600 // keeps the duration from overflowing
		return time.Now().Add(time.Duration(min(seconds, year) * float64(time.Second)))
	}
	at, _ := http.ParseTime(value)
	return at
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
	case errors.As(err, &tooLarge):
		e = &Error{Message: fmt.Sprintf("the answer is larger than %d MiB", MaxReply>>20)}
	case errors.As(err, &withURL) && errors.Is(err, feint.ErrHalt): // a [Dialer] has refused
		e = &Error{Message: withURL.Err.Error(), halts: true}
	case errors.As(err, &withURL):
		e = &Error{Message: withURL.Err.Error(), passing: true} // without the URL, whose query may hold a key
	default:
		e = &Error{Message: err.Error(), passing: true}
	}
	// Scrub before shortening, or half of a key would survive.
	e.Server, e.Message = c.Name, strings.Join(strings.Fields(c.Scrub(e.Message)), " ")
	if limit := 400; len(e.Message) > limit {
		e.Message = e.Message[:limit] + "…"
	}
	e.Message = strings.ToValidUTF8(e.Message, "")
	return e
}
