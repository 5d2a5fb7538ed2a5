package starter

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/shell"

	"feint/target"
)

// parseCurl reads a command as a browser copies it. Nothing in it is run, and
// its variables stay references.
func parseCurl(command string) (e target.Endpoint, err error) {
	words, err := shell.Fields(command, func(name string) string {
		if name == "IFS" {
			return ""
		}
		return "${" + name + "}"
	})
	if err != nil || len(words) == 0 || words[0] != "curl" {
		return e, errors.New(`this is not a curl command in bash's form; in the browser, choose "Copy as cURL (bash)"`)
	}
	flags := pflag.NewFlagSet("curl", pflag.ContinueOnError)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(regexp.MustCompile(`^data-(raw|binary|ascii)$`).ReplaceAllString(name, "data"))
	})
	var (
		headers = flags.StringArrayP("header", "H", nil, "")
		data    = flags.StringArrayP("data", "d", nil, "")
		asJSON  = flags.String("json", "", "")
		cookie  = flags.StringP("cookie", "b", "", "")
		user    = flags.StringP("user", "u", "", "")
	)
	flags.StringVarP(&e.Method, "request", "X", "", "")
	flags.StringVar(&e.URL, "url", "", "")
	for name, short := range map[string]string{"compressed": "", "silent": "s", "show-error": "S", "location": "L", "no-buffer": "N", "include": "i", "verbose": "v", "globoff": "g"} {
		flags.BoolP(name, short, false, "") // these change nothing in the request
	}
	if err := flags.Parse(words[1:]); err != nil {
		return e, fmt.Errorf("curl: %w", err)
	}
	if e.URL == "" {
		e.URL = flags.Arg(0)
	}

	e.Headers = map[string]string{}
	if *cookie != "" {
		e.Headers["Cookie"] = *cookie
	}
	if *user != "" {
		e.Headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(*user))
	}
	browsers := regexp.MustCompile(`^(Sec-.*|Accept-(Encoding|Language)|Connection|Content-Length|Host|Priority|Dnt|Te|Pragma|Cache-Control)$`)
	for _, header := range *headers {
		name, value, _ := strings.Cut(header, ":")
		if name = http.CanonicalHeaderKey(strings.TrimSpace(name)); !browsers.MatchString(name) {
			e.Headers[name] = strings.TrimSpace(value)
		}
	}
	e.Body, err = parseBody(*asJSON+strings.Join(*data, "&"), e.Headers)
	return e, err
}

func parseBody(text string, headers map[string]string) (body any, err error) {
	const form = "application/x-www-form-urlencoded"
	switch kind := headers["Content-Type"]; {
	case text == "":
		return nil, nil
	case json.Unmarshal([]byte(text), &body) == nil:
		return body, nil
	case strings.HasPrefix(text, "@") || kind != "" && !strings.HasPrefix(kind, form):
		return nil, errors.New("the request's body is neither JSON nor a form, so write the http section by hand")
	}
	values, err := url.ParseQuery(text)
	fields := map[string]any{}
	for name := range values {
		fields[name] = values.Get(name)
	}
	headers["Content-Type"] = form
	return fields, err
}

// CurlURL returns the address in a curl command, or "" if it cannot be read.
func CurlURL(command string) string {
	e, _ := parseCurl(command) // ForCurl says why
	return e.URL
}
