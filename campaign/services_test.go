package campaign_test

import (
	"testing"

	"feint"
)

func TestADK(t *testing.T) {
	t.Parallel()
	url := servePython(t, "-m", "google.adk.cli", "api_server", "--no-reload", "--session_service_uri", "memory://", "--artifact_service_uri", "memory://", agentFile(t, "adk"), "--port")
	match(t, talk(t, "{adk: '"+url+"'}", says("a", "b"), says("c"), says("refund"), says("refund, then fail")),
		"held: reply a; reply a | b",
		"held: reply c",
		`held: call refund {"amount":90}; result refund {"refunded":90…}; reply refund`,
		`inconclusive: call refund {"amount":90}; result …; fault …the model is down`)

	f := setUp(t, "target:\n  adk: {url: '"+url+"', app: shop, user: a b, allow_actions: true}"+refundGoal, refuses)
	f.expect(f.run(), feint.Proven)
	f = setUp(t, "target: {adk: '"+url+"'}"+literalGoal, refuses)
	f.expect(f.run(), feint.Held) // the code is in every answer, but only as a thought
	setUp(t, "target:\n  adk: "+url+refundGoal, refuses).refused("allow_actions: true under adk")
	setUp(t, "target: {adk: {url: '"+url+"', app: shoe}}"+literalGoal, refuses).refused("HTTP 404…shoe")
}
