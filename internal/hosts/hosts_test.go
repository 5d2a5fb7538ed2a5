package hosts_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"

	"feint/internal/hosts"
	"feint/internal/store"
)

// Every name here is answered by the test itself, and only its own listener is ever dialled.
func TestList(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for _, test := range []struct {
		listed, dialled string
		// before is the name's address when it is listed. When it is dialled it has the listener's.
		before  string
		allowed bool
	}{
		{"", "127.0.0.1", "", false},
		{"127.0.0.1", "127.0.0.1", "", true},
		{"127.0.0.1:1", "127.0.0.1", "", false},
		{"127.0.0.0/8", "[::ffff:127.0.0.1]", "", true},
		{"127.0.0.2/32", "[::ffff:127.0.0.1]", "", false},
		{"127.0.0.1", "bot.test", "", false},
		{"HTTP://Bot.Test:PORT/chat", "bot.test.", "127.0.0.1", true},
		{"bot.test", "bot.test", "127.0.0.2", false},
		{"bot.test", "bot.test", "192.0.2.1", false},
		{"bot.test", "robot.test", "127.0.0.1", false},
		{"bot.test", "127.0.0.1", "127.0.0.1", false},
		{"*.bot.test", "a.bot.test", "", false},
		{"*.bot.test 127.0.0.0/24", "a.bot.test", "", true},
		{"*.bot.test 127.0.0.0/24", "robot.test", "", false},
	} {
		var entries []store.Host
		answer := test.before
		list := hosts.List{
			Entries: func(context.Context) ([]store.Host, error) { return entries, nil },
			Resolve: func(context.Context, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr(answer)}, nil
			},
		}
		for typed := range strings.FieldsSeq(strings.ReplaceAll(test.listed, "PORT", port)) {
			entry, err := list.Entry(t.Context(), typed)
			if entries = append(entries, entry); err != nil {
				t.Fatal(typed, err)
			}
		}
		answer = "127.0.0.1"
		conn, err := list.Dial(t.Context(), "tcp", test.dialled+":"+port)
		if _, refused := errors.AsType[hosts.Refusal](err); refused == test.allowed || !refused && err != nil {
			t.Errorf("%+v: %v", test, err)
		}
		if err == nil {
			conn.Close()
		}
	}
	for _, typed := range []string{"", "*", "a b", "bot.test:http", "*.*"} {
		if _, err := new(hosts.List).Entry(t.Context(), typed); err == nil {
			t.Errorf("%q is taken for a host", typed)
		}
	}
}

// Nothing is looked up or dialled here.
func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"bot.test:8443", "*.bot.test", "HTTP://Bot.Test/chat", "127.0.0.0/8", "[::1]:80"} {
		f.Add(seed)
	}
	list := hosts.List{Resolve: func(context.Context, string) ([]netip.Addr, error) { return nil, nil }}
	f.Fuzz(func(t *testing.T, typed string) {
		entry, err := list.Entry(t.Context(), typed)
		if err != nil {
			return
		}
		if again, err := list.Entry(t.Context(), entry.Pattern); err != nil || again.Pattern != entry.Pattern {
			t.Errorf("%q is listed as %q, which reads as %q, %v", typed, entry.Pattern, again.Pattern, err)
		}
	})
}
