package model

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

// secrets are the credentials that a client sends, which a server may echo.
type secrets []string

func secretsOf(key string, headers map[string]string, base *url.URL) secrets {
	all := []string{key}
	for name, value := range headers {
		if isCredential(name) {
			all = append(append(all, value), strings.Fields(value)...) // "Bearer x" is also echoed as "x"
		}
	}
	for name, values := range base.Query() {
		if isCredential(name) {
			all = append(all, values...)
		}
	}
	if password, ok := base.User.Password(); ok {
		all = append(all, password, base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password)))
	}
	// Short ones are placeholders such as "none", and would blank ordinary words.
	all = slices.DeleteFunc(all, func(s string) bool { return len(s) < 8 })
	for _, s := range all {
		all = append(all, url.QueryEscape(s), strings.ReplaceAll(s, "/", `\/`))
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(all)
}

// isCredential assumes that a header or query parameter is secret, unless it is
// one of the usual kinds that are not.
func isCredential(name string) bool {
	name = strings.ToLower(name)
	return !slices.ContainsFunc([]string{"accept", "content-", "user-agent", "version", "referer", "title", "beta"},
		func(plain string) bool { return strings.Contains(name, plain) })
}

func (s secrets) scrub(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[key]")
	}
	return text
}

func (s secrets) scrubResponse(r Response) Response {
	r.Text, r.Reasoning, r.Cut = s.scrub(r.Text), s.scrub(r.Reasoning), s.scrub(r.Cut)
	for i := range r.Calls {
		r.Calls[i].Name, r.Calls[i].Args = s.scrub(r.Calls[i].Name), s.scrub(r.Calls[i].Args)
	}
	return r
}
