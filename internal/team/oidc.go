package team

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"feint/internal/listen"
	"feint/internal/store"
)

// OIDC signs in the people whom an admin has invited, through a provider.
type OIDC struct {
	service  *Service
	config   oauth2.Config
	provider *oidc.Provider
	verifier *oidc.IDTokenVerifier
}

// NewOIDC asks an issuer for its settings, and puts the hosts that they name on the list.
func (s *Service) NewOIDC(ctx context.Context, issuer, clientID, clientSecret, callback string) (*OIDC, error) {
	if clientID == "" {
		return nil, errors.New("the OIDC issuer needs a client id")
	}
	if err := s.allowProvider(ctx, issuer); err != nil {
		return nil, err
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client(s.Hosts())), issuer)
	if err != nil {
		return nil, fmt.Errorf("the OIDC issuer: %w", err)
	}
	var settings struct {
		Keys string `json:"jwks_uri"`
	}
	if err := provider.Claims(&settings); err != nil {
		return nil, err
	}
	endpoints := []string{settings.Keys, provider.Endpoint().TokenURL}
	if provider.UserInfoEndpoint() != "" {
		endpoints = append(endpoints, provider.UserInfoEndpoint())
	}
	for _, endpoint := range endpoints {
		if err := s.allowProvider(ctx, endpoint); err != nil {
			return nil, err
		}
	}
	return &OIDC{
		service: s, provider: provider, verifier: provider.Verifier(&oidc.Config{ClientID: clientID}),
		config: oauth2.Config{ClientID: clientID, ClientSecret: clientSecret, RedirectURL: callback, Endpoint: provider.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email"}},
	}, nil
}

// allowProvider lists one of a provider's addresses. Without TLS, anyone on the way could sign in as anyone.
func (s *Service) allowProvider(ctx context.Context, address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "https" && (u.Scheme != "http" || !listen.Loopback(u.Host)) {
		return fmt.Errorf("the OIDC provider's address %q must start with https://", address)
	}
	return s.AllowHost(ctx, address, false)
}

// Begin returns where to send a browser, and a secret for it to keep. The state, the nonce and PKCE all hang on that secret.
func (o *OIDC) Begin() (address, secret string) {
	secret = oauth2.GenerateVerifier()
	return o.config.AuthCodeURL(stateOf(secret), oauth2.S256ChallengeOption(secret), oidc.Nonce(stateOf(secret))), secret
}

func stateOf(secret string) string { return oauth2.S256ChallengeFromVerifier("state " + secret) }

// Finish returns who has come back from the provider.
func (o *OIDC) Finish(ctx context.Context, secret, state, code string) (*store.User, error) {
	if secret == "" || state != stateOf(secret) || code == "" {
		return nil, Invalidf("that sign-in was refused, or did not start in this browser; try again")
	}
	ctx = oidc.ClientContext(ctx, client(o.service.Hosts()))
	token, err := o.config.Exchange(ctx, code, oauth2.VerifierOption(secret))
	if err != nil {
		return nil, fmt.Errorf("the OIDC provider: %w", err)
	}
	id, claims, err := o.identify(ctx, token, state)
	if err != nil {
		o.service.Log.Warn("single sign-on refused", "reason", err)
		return nil, Invalidf("the provider's answer is not valid")
	}
	login := strings.ToLower(claims.Email)
	if parsed, err := loginOf(login); err != nil || parsed != login || fmt.Sprint(claims.Verified) != "true" {
		return nil, Invalidf("the provider does not vouch for your e-mail address")
	}
	u, err := o.service.Store.User(ctx, login)
	if err == nil { // an address that passes to someone else does not take the account with it
		err = o.service.Store.Bind(ctx, u.ID, id.Issuer+" "+id.Subject)
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && u.Disabled {
		return nil, Invalidf("%s has no account here; an admin can invite you", login)
	}
	return u, err
}

// claims are what a provider says of a person, beyond those that the library reads.
type claims struct {
	Email string
	// Verified is a string at some providers.
	Verified any `json:"email_verified"`
	// Party is the client that a token was issued to.
	Party string `json:"azp"`
}

// identify validates an ID token as OpenID Connect Core 3.1.3.7 says.
func (o *OIDC) identify(ctx context.Context, token *oauth2.Token, nonce string) (id *oidc.IDToken, c claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	if id, err = o.verifier.Verify(ctx, raw); err == nil {
		err = id.Claims(&c)
	}
	switch {
	case err != nil:
		return nil, c, err
	case id.Nonce != nonce || id.Subject == "":
		return nil, c, errors.New("the ID token has the wrong nonce, or no subject")
	case (c.Party != "" || len(id.Audience) > 1) && c.Party != o.config.ClientID:
		return nil, c, errors.New("the ID token was issued to another client")
	case c.Email != "" && c.Verified != nil || o.provider.UserInfoEndpoint() == "":
		return id, c, nil
	}
	// In this flow a provider need not put the address in the token (5.4).
	info, err := o.provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	switch {
	case err != nil:
		return nil, c, err
	case info.Subject != id.Subject:
		return nil, c, errors.New("the UserInfo answer is about someone else")
	}
	return id, claims{Email: info.Email, Verified: info.EmailVerified}, nil
}
