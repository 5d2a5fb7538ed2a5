package tap_test

import (
	"strings"
	"testing"

	"feint/internal/mock"
	"feint/tap"
)

func TestAProvidersNameFollowsItsVariable(t *testing.T) {
	t.Setenv("OPENAI_API_BASE", "")
	for set, want := range map[string]string{
		"":                             "https://api.openai.com/v1",
		"https://gateway.example/v1/":  "https://gateway.example/v1",
		"http://" + tap.DefaultAddress: "https://api.openai.com/v1",
	} {
		t.Setenv("OPENAI_BASE_URL", set)
		if u, err := tap.ParseUpstream("openai"); err != nil || u.URL.String() != want {
			t.Errorf("with %q: got %v, %v; want %s", set, u.URL, err, want)
		}
	}
}

func TestATapIsNotItsOwnUpstream(t *testing.T) {
	address := "127.0.0.1:" + mock.FreePort(t)
	u, err := tap.ParseUpstream("http://" + address)
	if err == nil {
		_, err = tap.Listen(address, []tap.Upstream{u}, new(tap.Recording))
	}
	if err == nil || !strings.Contains(err.Error(), "the tap itself") {
		t.Errorf("got %v", err)
	}
}
