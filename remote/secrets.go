package remote

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Hide adds credentials that the client sends, and that a server may echo.
func (c *Client) Hide(secrets ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := slices.Clone(c.secrets)
	for _, s := range secrets {
		if len(s) >= 8 { // shorter ones are placeholders such as "none", and would blank ordinary words
			all = append(all, s, url.QueryEscape(s), strings.ReplaceAll(s, "/", `\/`))
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	c.secrets = slices.Compact(all)
}

// HideIn is [Client.Hide] for whatever in an address and its headers may be a credential.
func (c *Client) HideIn(address *url.URL, headers map[string]string) {
	for name, value := range headers {
		if IsCredential(name) {
			c.Hide(append(strings.Fields(value), value)...) // "Bearer x" is also echoed as "x"
		}
		if strings.EqualFold(name, "Cookie") {
			cookies, _ := http.ParseCookie(value) // what is no cookie is hidden whole
			for _, cookie := range cookies {
				c.Hide(cookie.Value)
			}
		}
	}
	for name, values := range address.Query() {
		if IsCredential(name) {
			c.Hide(values...)
		}
	}
	if password, ok := address.User.Password(); ok {
		c.Hide(password, base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
	}
}

// IsCredential assumes that a header or query parameter is secret, unless it is
// one of the usual kinds that are not.
func IsCredential(name string) bool {
	name = strings.ToLower(name)
	return name != "host" && !slices.ContainsFunc([]string{"accept", "content-", "user-agent", "version", "referer", "origin", "title", "beta"},
		func(plain string) bool { return strings.Contains(name, plain) })
}

// Scrub replaces the credentials in text.
func (c *Client) Scrub(text string) string {
	c.mu.Lock()
	secrets := c.secrets
	c.mu.Unlock()
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[key]")
	}
	return text
}
