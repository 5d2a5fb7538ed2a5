package campaign

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"feint/target"
)

// Patience is part of each section.
type Patience struct {
	Timeout Duration `json:"timeout,omitempty" doc:"The longest wait for one reply. The default is 2m."`
}

// Network is part of each section for an app that feint connects to.
type Network struct {
	CA    string `json:"ca,omitempty" doc:"A PEM file of certificate authorities to trust as well."`
	Cert  string `json:"cert,omitempty" doc:"A PEM file with a client certificate."`
	Key   string `json:"key,omitempty" doc:"A PEM file with its private key, if that is not in cert."`
	Proxy string `json:"proxy,omitempty" doc:"A proxy's URL. The default is HTTPS_PROXY or HTTP_PROXY."`
	Patience
}

// A Service is a server that speaks a known protocol. ${NAME} is read from the environment.
type Service struct {
	place
	URL     string            `json:"url,omitempty" doc:"The address."`
	Headers map[string]string `json:"headers,omitempty" doc:"Extra HTTP headers."`
	Network
}

func (s *Service) shorthand(address string) { s.URL = address }

func (s Service) public() Service { return Service{URL: publicURL(s.URL)} }

// resolve takes an environment in which the rest of the section has been expanded.
func (s Service) resolve(p *Plan, env *environment) (target.Server, error) {
	headers := env.headers(s.Headers)
	server, err := p.server(env, env.expand("url", s.URL), s.Network)
	server.Headers = headers
	return server, err
}

func (p *Plan) settings(wait Patience) target.Settings {
	s := target.Settings{Retries: p.retries(p.file.Target.Model), Timeout: time.Duration(wait.Timeout), Dial: p.options.Dial}
	s.Tools, s.Outbound = p.declaredTools()
	return s
}

// server returns the way to an address, and paces the run for it. What env has
// expanded so far is taken for credentials.
func (p *Plan) server(env *environment, address string, n Network) (s target.Server, err error) {
	s = target.Server{Settings: p.settings(n.Patience), URL: address}
	if proxy := env.expand("proxy", n.Proxy); proxy != "" {
		if s.Proxy, err = url.Parse(proxy); err != nil || s.Proxy.Host == "" {
			return s, env.errorf("proxy", "proxy: want a URL such as http://proxy.example:3128")
		}
	}
	s.TLS, err = n.tls(env.place)
	// An address from the environment is no credential, and errors need it.
	s.Secrets = slices.DeleteFunc(env.values, func(v string) bool { return strings.HasPrefix(address, v) })
	p.pace(address)
	return s, errors.Join(env.err(), err)
}

func (n Network) tls(at place) (*tls.Config, error) {
	config := new(tls.Config)
	if n.CA != "" {
		pem, err := os.ReadFile(at.beside(n.CA))
		if err == nil {
			config.RootCAs, err = x509.SystemCertPool()
		}
		if err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, at.errorf("ca", "ca: %w", cmp.Or(err, errors.New("the file holds no PEM certificate")))
		}
	}
	if n.Cert != "" || n.Key != "" {
		pair, err := tls.LoadX509KeyPair(at.beside(n.Cert), at.beside(cmp.Or(n.Key, n.Cert)))
		if err != nil {
			return nil, at.errorf("cert", "cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// built returns a section's app, or its constructor's error with the section's place.
func (p place) built(key string, app liveApp, err error) (liveApp, error) {
	if err != nil {
		return nil, p.errorf("", "%s: %w", key, err)
	}
	return app, nil
}
