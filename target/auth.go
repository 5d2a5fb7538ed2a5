package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"feint/remote"
)

// A Login is a request that signs in. With Token, which is a path into its
// answer, it is sent once and again when that token expires. Without, it is sent
// at the start of each conversation, for its cookies.
type Login struct {
	Endpoint
	Token string
}

// OAuth gets tokens with a refresh token if it has one, and else as a client.
type OAuth struct {
	TokenURL, ClientID, ClientSecret, RefreshToken string
	Scopes                                         []string
}

func (a *App) setUpAuth() error {
	login, oauth := a.spec.Login, a.spec.OAuth
	switch {
	case login != nil && oauth != nil:
		return errors.New("give login or oauth, not both")
	case oauth != nil:
		a.remote.Hide(oauth.ClientSecret, oauth.RefreshToken)
		a.tokens = &tokens{fetch: a.oauth(*oauth)}
	case login != nil:
		address, err := login.check("http")
		if err != nil {
			return fmt.Errorf("login: %w", err)
		}
		a.remote.HideIn(address, login.Headers)
		MapStrings(login.Body, func(text string) any { a.remote.Hide(text); return nil })
		if login.Token != "" {
			a.tokens = &tokens{fetch: func(ctx context.Context) (string, error) { return a.login(ctx, nil) }}
		}
	}
	if a.tokens == nil && a.spec.uses("token") {
		return errors.New("{{token}} needs oauth, or a login with a token path")
	}
	return nil
}

func (a *App) login(ctx context.Context, jar http.CookieJar) (token string, err error) {
	login := a.spec.Login
	req, err := login.request(nil)
	if err != nil {
		return "", err
	}
	req.Jar, req.Via, req.Redirected = jar, a.via(), login.Token == ""
	err = a.remote.Exchange(ctx, req, func(r *http.Response) error {
		if login.Token == "" {
			return nil
		}
		doc, err := remote.ReadJSON(r)
		if token = at(doc, login.Token).Str; token == "" { // the answer itself may hold one, so it is not shown
			return &remote.Error{Message: fmt.Sprintf("the answer has no token at %q", login.Token)}
		}
		return err
	})
	if a.remote.Hide(token); err != nil {
		return "", fmt.Errorf("login: %w", err)
	}
	return token, nil
}

func (a *App) oauth(o OAuth) func(context.Context) (string, error) {
	client := &http.Client{Transport: cmp.Or(a.via(), http.RoundTripper(a.remote.Transport)), Timeout: a.remote.Timeout, CheckRedirect: remote.StayPut}
	return func(ctx context.Context) (string, error) {
		ctx = context.WithValue(ctx, oauth2.HTTPClient, client)
		source := (&clientcredentials.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, TokenURL: o.TokenURL, Scopes: o.Scopes}).TokenSource(ctx)
		if o.RefreshToken != "" {
			config := &oauth2.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: o.TokenURL}, Scopes: o.Scopes}
			source = config.TokenSource(ctx, &oauth2.Token{RefreshToken: o.RefreshToken})
		}
		token, err := source.Token()
		if err != nil {
			return "", errors.New(a.remote.Brief(err.Error()))
		}
		if a.remote.Hide(token.AccessToken, token.RefreshToken); o.RefreshToken != "" {
			o.RefreshToken = cmp.Or(token.RefreshToken, o.RefreshToken) // some are good for one use
		}
		return token.AccessToken, nil
	}
}

// tokens shares one token among all workers, so that its expiry costs one refresh.
// A nil *tokens has only the empty token.
type tokens struct {
	fetch func(context.Context) (string, error)

	mu      sync.Mutex
	current string
	// useless counts the tokens that were turned down since a request last got through.
	useless int
}

func (t *tokens) get(ctx context.Context) (token string, err error) {
	if t == nil {
		return "", nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current == "" {
		t.current, err = t.fetch(ctx)
	}
	return t.current, err
}

// expired takes a request's result, and reports whether another token may help.
func (t *tokens) expired(token string, err error) bool {
	const patience = 4
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if e, ok := errors.AsType[*remote.Error](err); !ok || e.Status != http.StatusUnauthorized {
		t.useless = 0
		return false
	}
	if token == t.current {
		t.current = ""
		t.useless++
	}
	return t.useless < patience
}
