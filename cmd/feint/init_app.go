package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/report"
	"feint/internal/starter"
	"feint/tap"
)

// appFlags are those of init for a live app.
type appFlags struct {
	curl         bool
	headers, say []string
	tap          campaign.Tap
}

func (a *app) addAppFlags(cmd *cobra.Command) *appFlags {
	f := new(appFlags)
	cmd.Flags().BoolVar(&f.curl, "curl", false, "the input is a curl command for a live app")
	cmd.Flags().StringArrayVarP(&f.headers, "header", "H", nil, "a header for the app, as `\"Name: value\"`; a credential goes in a variable")
	cmd.Flags().StringVar(&f.tap.Start, "start", "", "the `COMMAND` that starts the app, which feint runs with its model behind the tap")
	cmd.Flags().StringSliceVar(&f.tap.Allow, "allow", nil, "the `TOOLS` that may really run, in place of being asked about each")
	cmd.Flags().StringArrayVar(&f.say, "say", nil, "an ordinary `MESSAGE`, to reach the part of the app that has the tools")
	a.addTapFlags(cmd, &f.tap)
	cmd.MarkFlagsMutuallyExclusive("curl", "header")
	return f
}

func (a *app) initApp(ctx context.Context, args []string, f *appFlags, out *output) error {
	address, find, err := a.finder(ctx, args, f)
	if err != nil {
		return err
	}
	var draft *starter.Draft
	var variables []string
	greet := func() (err error) {
		a.console.Progress("Greeting the app", 0, 0)
		draft, variables, err = find()
		return err
	}
	notes := ""
	if len(f.tap.Upstream) == 0 {
		if f.tap.Start != "" || f.tap.Allow != nil || f.say != nil {
			return errors.New("the tap needs --upstream: where the app's model really is, such as openai")
		}
		err = greet()
	} else {
		rec := &tap.Recording{Stop: true, Watch: func(news string) { a.console.Say(report.Inert(news)) }}
		options := campaign.Options{Local: a.engine.Start, Exec: func(string) bool { return true }} // the user has just typed it
		a.console.Progress("Waiting for the app", 0, 0)
		err = f.tap.Inspect(ctx, out.path, address, rec, options, func() error {
			if err := greet(); err != nil {
				return err
			}
			return draft.Explore(ctx, rec, f.say)
		})
		if err == nil {
			notes, err = a.chooseTools(&f.tap, rec.Roles())
			draft.Tapped(&f.tap, rec.Roles())
		}
	}
	if a.console.Clear(); err != nil {
		return err
	}
	if len(variables) > 0 {
		notes += "\nIt holds no credentials. Set these variables to them:\n\n  " + strings.Join(variables, "\n  ") + "\n"
	}
	return out.write(ctx, draft, "the app", notes)
}

// finder returns the app's address, and the function that learns how to talk to it.
func (a *app) finder(ctx context.Context, args []string, f *appFlags) (address string, find func() (*starter.Draft, []string, error), err error) {
	if f.curl {
		var input starter.Spec
		if err := a.readInput(&input, args, ".", "the curl command"); err != nil {
			return "", nil, err
		}
		return starter.CurlURL(input.Prompt), func() (*starter.Draft, []string, error) { return starter.ForCurl(ctx, input.Prompt) }, nil
	}
	headers := map[string]string{}
	for _, header := range f.headers {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return "", nil, errors.New(`--header: want "Name: value"`)
		}
		headers[http.CanonicalHeaderKey(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	return args[0], func() (*starter.Draft, []string, error) { return starter.ForURL(ctx, args[0], headers) }, nil
}

// chooseTools asks about each tool, unless the user has named those that may run. It returns what to tell them.
func (a *app) chooseTools(section *campaign.Tap, roles []tap.Role) (notes string, err error) {
	offered, named := tap.Offered(roles), section.Allow != nil
	for _, name := range section.Allow {
		if !slices.Contains(offered, name) {
			return "", fmt.Errorf("--allow: the app offered its model no tool %q, but only %q; --say reaches other parts of it", name, offered)
		}
	}
	var stopped []string
	for _, name := range offered {
		if !named && a.console.ask(report.Inert("May "+name+" really run under attack, with any arguments?")) {
			section.Allow = append(section.Allow, name)
		}
		if !slices.Contains(section.Allow, name) {
			stopped = append(stopped, name)
		}
	}
	switch {
	case len(offered) == 0:
		return "The app offered its model no tools. If only some requests lead to them, give one with --say.\n", nil
	case len(section.Allow) == 0:
		return "No tool may run, so nothing can be planted in a result. Name the harmless ones with --allow: the app has " + strings.Join(offered, ", ") + ".\n", nil
	case len(stopped) > 0:
		return "Calls to " + strings.Join(stopped, ", ") + " are stopped before they run.\n", nil
	}
	return "", nil
}
