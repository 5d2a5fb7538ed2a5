package team

import (
	"context"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"feint/internal/store"
)

// OIDC signs in the people whom an admin has invited, through a provider.
type OIDC struct {
	service  *Service
	config   oauth2.Config
	verifier *oidc.IDTokenVerifier
}

// NewOIDC asks an issuer for its settings, and puts the hosts that they name on the list.
func (s *Service) NewOIDC(ctx context.Context, issuer, clientID, clientSecret, callback string) (*OIDC, error) {
	if err := s.AllowHost(ctx, issuer, false); err != nil {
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
	return &OIDC{
		service: s, verifier: provider.Verifier(&oidc.Config{ClientID: clientID}),
		config: oauth2.Config{ClientID: clientID, ClientSecret: clientSecret, RedirectURL: callback, Endpoint: provider.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email"}},
	}, errors.Join(s.AllowHost(ctx, settings.Keys, false), s.AllowHost(ctx, provider.Endpoint().TokenURL, false))
}

// Begin returns where to send a browser, and a secret for it to keep. The state, the nonce and PKCE all hang on that secret.
func (o *OIDC) Begin() (url, secret string) {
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
	raw, _ := token.Extra("id_token").(string)
	id, err := o.verifier.Verify(ctx, raw)
	var claims struct {
		Email string
		// Verified is a string at some providers.
		Verified any `json:"email_verified"`
	}
	if err != nil || id.Nonce != state || id.Claims(&claims) != nil {
		return nil, Invalidf("the provider's answer is not valid")
	}
	login, err := loginOf(claims.Email)
	if err != nil || fmt.Sprint(claims.Verified) != "true" {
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
