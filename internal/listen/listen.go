// Package listen runs feint's HTTP servers.
package listen

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// On listens on HOST:PORT.
func On(ctx context.Context, addr string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return nil, fmt.Errorf("%w; want HOST:PORT, such as 127.0.0.1:8000", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --addr", err)
	}
	return listener, nil
}

// Loopback reports whether an address, with or without a port, is this machine's alone.
func Loopback(addr string) bool {
	host, _, err := net.SplitHostPort(addr)
	if err != nil {
		host = strings.Trim(addr, "[]")
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Reachable returns a listener's HOST:PORT. For one on every interface, that is this machine's on its local network.
func Reachable(addr net.Addr) string {
	tcp, ok := addr.(*net.TCPAddr)
	if !ok || !tcp.IP.IsUnspecified() {
		return addr.String()
	}
	host := "127.0.0.1"
	interfaces, _ := net.Interfaces() // without them, only this machine can be named
	for _, i := range slices.Backward(interfaces) {
		virtual := slices.ContainsFunc([]string{"docker", "br-", "bridge", "veth", "vEthernet", "virbr", "vmnet"}, func(prefix string) bool { return strings.HasPrefix(i.Name, prefix) })
		if virtual || i.Flags&(net.FlagRunning|net.FlagPointToPoint) != net.FlagRunning {
			continue
		}
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if network, ok := a.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
				host = network.IP.String()
			}
		}
	}
	return net.JoinHostPort(host, strconv.Itoa(tcp.Port))
}

// AsLoopback refuses requests for any other host, which come from a site whose name has been made to point at this machine.
func AsLoopback(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if Loopback(r.Host) {
			next.ServeHTTP(w, r)
		} else {
			http.Error(w, "feint answers only as localhost or 127.0.0.1", http.StatusForbidden)
		}
	})
}

// Serve answers until ctx ends, which also ends the context of each request.
func Serve(ctx context.Context, handler http.Handler, listeners ...net.Listener) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { failed <- server.Serve(listener) }()
	}
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		return server.Close() // a browser keeps spare connections open
	}
}
