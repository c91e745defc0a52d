package server

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// checkAddress refuses what a web page could send to a server on its visitor's
// machine: a request from another origin, or to a name that was rebound to loopback.
func (s *Server) checkAddress(r *http.Request) error {
	if !s.config.Local {
		return nil
	}
	if host := (&url.URL{Host: r.Host}).Hostname(); !isLoopback(host) && !s.isAllowed(host) {
		return forbidden("the Host header is %.100q; use localhost, or start the server with --allow-host", r.Host)
	}
	for _, origin := range r.Header["Origin"] {
		from, err := url.Parse(origin)
		if err != nil || !strings.EqualFold(from.Host, r.Host) && !s.isAllowed(from.Hostname()) {
			return forbidden("the Origin header is %.100q, and only this server's own pages may call it; call it from a program",
				origin)
		}
	}
	return nil
}

func (s *Server) isAllowed(host string) bool {
	same := func(allowed string) bool { return strings.EqualFold(allowed, host) }
	return host != "" && slices.ContainsFunc(s.config.Hosts, same)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
