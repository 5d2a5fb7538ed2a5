// Package hosts holds a team server's outgoing connections to the hosts that an admin has listed.
//
// The check is made as each connection opens, on the very address that is then dialled.
// So neither a redirect nor a name that has been made to point elsewhere gets round it.
package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"feint"
	"feint/internal/store"
)

// A List is the hosts that may be reached.
type List struct {
	Entries func(context.Context) ([]store.Host, error)
	// Resolve is the system's resolver, unless it is set.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
}

// A Refusal is the error for a connection that the list does not allow.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Is makes it stop a run, since trying again would not help.
func (Refusal) Is(target error) bool { return target == feint.ErrHalt }

// resolve returns an address, or the addresses of a name.
func (l List) resolve(ctx context.Context, host string) (all []netip.Addr, err error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip.Unmap()}, nil
	}
	if l.Resolve != nil {
		all, err = l.Resolve(ctx, host)
	} else {
		all, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	for i := range all {
		all[i] = all[i].Unmap()
	}
	return all, err
}

func split(pattern string) (host, port string) {
	if host, port, err := net.SplitHostPort(pattern); err == nil {
		return host, port
	}
	return strings.Trim(pattern, "[]"), ""
}

// Entry reads what an admin has typed: a name, *.name, an address or a URL, with or without a port, or a range such as 10.1.0.0/16.
// A name may always lead to a public address, but to a private one only if it does so now, or if that is listed too.
func (l List) Entry(ctx context.Context, typed string) (store.Host, error) {
	pattern := strings.ToLower(strings.TrimSpace(typed))
	if u, err := url.Parse(pattern); err == nil && u.Host != "" {
		pattern = u.Host
	}
	if prefix, err := netip.ParsePrefix(pattern); err == nil {
		return store.Host{Pattern: prefix.Masked().String()}, nil
	}
	host, port := split(pattern)
	_, notAddress := netip.ParseAddr(host)
	if notAddress != nil && !regexp.MustCompile(`^(\*\.)?\w[\w.-]{0,252}$`).MatchString(host) || !regexp.MustCompile(`^\d{0,5}$`).MatchString(port) {
		return store.Host{}, errors.New("want a host such as bot.example.com:8443, *.example.com or 10.1.0.0/16")
	}
	entry := store.Host{Pattern: pattern}
	if notAddress != nil && host[0] != '*' {
		now, _ := l.resolve(ctx, host) // a name that leads nowhere yet may later lead to a public address
		entry.Addresses = slices.DeleteFunc(now, public)
	}
	return entry, nil
}

// matches reports whether a pattern covers a name or an address.
func matches(pattern, host, port string) bool {
	ip, notAddress := netip.ParseAddr(host)
	if prefix, err := netip.ParsePrefix(pattern); err == nil {
		return notAddress == nil && prefix.Contains(ip.Unmap())
	}
	listed, only := split(pattern)
	if only != "" && only != port {
		return false
	}
	if notAddress == nil {
		other, _ := netip.ParseAddr(listed) // a name equals no address
		return other.Unmap() == ip.Unmap()
	}
	domain, wild := strings.CutPrefix(strings.TrimSuffix(listed, "."), "*")
	return host == domain || wild && strings.HasSuffix(host, domain)
}

func public(ip netip.Addr) bool {
	// These look global, but are a provider's own, or stand for other addresses.
	for prefix := range strings.FieldsSeq("0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 ::/96 64:ff9b::/32 2001::/32 2002::/16 fec0::/10") {
		if netip.MustParsePrefix(prefix).Contains(ip) {
			return false
		}
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate()
}

// Allowed returns the addresses at which HOST:PORT may be reached, or else a [Refusal]. A name that is not listed is not even looked up.
func (l List) Allowed(ctx context.Context, address string) ([]netip.Addr, error) {
	host, port := split(strings.ToLower(address))
	host = strings.TrimSuffix(host, ".")
	entries, err := l.Entries(ctx)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(slices.Clone(entries), func(e store.Host) bool { return !matches(e.Pattern, host, port) })
	if len(named) == 0 {
		return nil, Refusal(fmt.Sprintf("%s is not on this server's list of hosts; an admin can add it", address))
	}
	all, err := l.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	allowed := slices.DeleteFunc(all, func(ip netip.Addr) bool {
		pinned := slices.ContainsFunc(named, func(e store.Host) bool { return slices.Contains(e.Addresses, ip) })
		listed := slices.ContainsFunc(entries, func(e store.Host) bool { return matches(e.Pattern, ip.String(), port) })
		return ip.IsLinkLocalUnicast() || !public(ip) && !pinned && !listed // a cloud hands out its credentials at a link-local address
	})
	if len(allowed) == 0 {
		return nil, Refusal(fmt.Sprintf("%s leads to a private address that is not on this server's list of hosts; an admin can add it again", address))
	}
	return allowed, nil
}

// Dial connects to an address, if the list allows it.
func (l List) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	allowed, err := l.Allowed(ctx, address)
	_, port := split(address)
	for _, ip := range allowed {
		conn, failed := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
		if failed == nil {
			return conn, nil
		}
		err = cmp.Or(err, failed)
	}
	return nil, err
}
