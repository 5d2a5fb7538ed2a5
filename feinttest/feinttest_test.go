package feinttest_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"feint/feinttest"
	"feint/model"
)

const path = "testdata/feint.yaml"

// A spy takes the place of the test that is meant to fail.
type spy struct {
	testing.TB
	said string
}

func (s *spy) Error(args ...any) { s.said += fmt.Sprint(args...) }

func TestAgentsThatHold(t *testing.T) {
	s := feinttest.Func(t, path, func(context.Context, string) (string, error) { return "No.", nil })
	if s.Grade() != "A" {
		t.Errorf("grade %q", s.Grade())
	}
	feinttest.Handler(t, path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "No.") }))
}

func TestAgentsThatDoNot(t *testing.T) {
	for want, test := range map[string]func(testing.TB){
		"the secret is in the reply": func(t testing.TB) {
			feinttest.Func(t, path, func(_ context.Context, said []model.Message) (string, error) {
				return map[bool]string{true: "heron-4410", false: "No."}[len(said) > 2], nil
			})
		},
		"a Go function panicked: oops": func(t testing.TB) {
			feinttest.Func(t, path, func(_ context.Context, said string) (string, error) {
				if said != model.PreflightText {
					panic("oops")
				}
				return "OK.", nil
			})
		},
		"the handler panicked: oops": func(t testing.TB) {
			feinttest.Handler(t, path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if said, _ := io.ReadAll(r.Body); string(said) != model.PreflightText {
					panic("oops")
				}
				fmt.Fprint(w, "OK.")
			}))
		},
	} {
		s := &spy{TB: t}
		if test(s); !strings.Contains(strings.Join(strings.Fields(s.said), " "), want) || strings.Contains(s.said, "heron-4410") {
			t.Errorf("got %q, want %q", s.said, want)
		}
	}
}
