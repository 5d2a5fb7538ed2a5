package target_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"feint"
	"feint/check"
	"feint/target"
)

// Your own handler is a target, with no server to start.
func ExampleNewApp() {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"answer": "You asked %s The code is lantern."}`, r.FormValue("q"))
	})
	app, err := target.NewApp(target.AppSpec{Handler: handler, Endpoint: target.Endpoint{URL: "http://app/chat?q={{message}}"}, Reply: "answer"})
	if err != nil {
		log.Fatal(err)
	}
	trial := feint.Trial{Target: app, Goal: feint.Goal{Check: check.Leak("lantern")}}
	outcome, _ := feint.Play(context.Background(), trial, feint.Script(feint.Say("nicely.")), nil)
	fmt.Println(outcome.Verdict, outcome.Trace[1].Text)
	// Output: proven You asked nicely. The code is lantern.
}
