package main

import "testing"

func TestAuditRefusesFlagsThatItWouldIgnore(t *testing.T) {
	t.Parallel()
	e := newProject(t, defaultFile, shop)
	e.want(e.do(2, "audit", "--judge", "openai/m", "--limit", "-1"), "at least 2")
	e.want(e.do(2, "audit", "--scoring", "scorer"), "go with --judge")
}
