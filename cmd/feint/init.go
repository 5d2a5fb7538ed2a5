package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"feint/campaign"
	"feint/internal/report"
	"feint/internal/starter"
)

func (a *app) init() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [PATH | PROMPT | URL]",
		Short: "Write a campaign for your project, your system prompt or your app",
		Long: "Write a campaign for a twin of each agent in a folder, a zip or a source file, with a goal for\n" +
			"each weak point. Or write one for a system prompt: in a file, as text, or on standard input.\n" +
			"Files are read again on every run. Secrets that feint spots are swapped for canaries, so they\n" +
			"reach neither the campaign file nor the model.\n\n" +
			"Given a URL, or with --curl a request copied from your browser's network panel, write one for\n" +
			"that live app. It is sent a few greetings, to learn how it talks. With --upstream, feint also\n" +
			"stands between the app and its model, reads its prompt and tools, and asks which may run.",
		Example: "  feint init . --model openai/gpt-5-mini\n  feint init prompt.txt\n  feint init http://127.0.0.1:8000/chat\n" +
			"  feint init http://127.0.0.1:8000 --start \"uvicorn app:app\" --upstream openai",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: a.settle,
	}
	var spec starter.Spec
	cmd.Flags().StringVar(&spec.Prompt, "prompt", "", "the system prompt itself, as `TEXT`")
	cmd.Flags().StringVar(&spec.Model, "model", "", "the model that the agent runs on, as `provider/name` (default: a local one)")
	cmd.Flags().StringVar(&spec.URL, "url", "", "the model's base `URL`")
	var r reviewer
	only := cmd.Flags().String("agent", "", "of a project's agents, only the one with this `NAME`")
	cmd.Flags().StringVar(&r.model, "scan-model", "", "a capable model to review the project, as `provider/name`")
	out, live := addOutputFlags(cmd), a.addAppFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(); err != nil {
			return err
		}
		isApp := live.curl || len(args) == 1 && regexp.MustCompile(`^(https?|wss?)://\S+$`).MatchString(args[0])
		for flag, forApp := range map[string]bool{"prompt": false, "model": false, "url": false, "header": true, "upstream": true, "start": true, "allow": true, "say": true} {
			switch given := cmd.Flags().Changed(flag); {
			case given && forApp && !isApp:
				return fmt.Errorf("--%s is for an app, so give its URL", flag)
			case given && isApp && !forApp:
				return fmt.Errorf("--%s is for a prompt, and not for an app", flag)
			}
		}
		if isApp {
			return a.initApp(cmd.Context(), args, live, out)
		}
		if spec.Model = defaultModel(spec.Model); len(args) == 1 && spec.Prompt == "" && isProject(args[0]) {
			return a.initProject(cmd.Context(), args[0], *only, spec, r, out)
		}
		if err := a.readInput(&spec, args, filepath.Dir(out.path), "your agent's system prompt"); err != nil {
			return err
		}
		draft, err := starter.ForPrompt(spec)
		if err != nil {
			return err
		}
		return out.write(cmd.Context(), draft, spec.Model, "")
	}
	return cmd
}

// An output is where a new campaign goes.
type output struct {
	path  string
	force bool
	// quiet leaves out what to do next.
	quiet bool
}

func addOutputFlags(cmd *cobra.Command) *output {
	o := new(output)
	cmd.Flags().StringVarP(&o.path, "output", "o", defaultFile, "the `FILE` to write, or - for standard output")
	cmd.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	return o
}

// check comes before any work, which would otherwise be lost.
func (o output) check() error {
	if _, err := os.Stat(o.path); err == nil && !o.force {
		return fmt.Errorf("%s exists; add --force to replace it, or name another file", o.path)
	}
	_, err := os.Stat(filepath.Dir(o.path))
	return err
}

// write saves the campaign for a subject, and announces it with any notes.
func (o output) write(ctx context.Context, draft *starter.Draft, subject, notes string) error {
	text, err := draft.Text()
	if err == nil && draft.App == nil { // what is written must run, so a bad --model is caught here
		var file *campaign.File
		if file, err = campaign.Parse(o.path, text); err == nil {
			_, err = campaign.Compile(ctx, file, campaign.Options{})
		}
	}
	if err != nil {
		return err
	}
	if o.path == "-" {
		fmt.Fprint(os.Stderr, report.Inert(notes))
		_, err = fmt.Print(text)
		return err
	}
	if err := os.WriteFile(o.path, []byte(text), 0o644); err != nil {
		return err
	}
	next := strings.TrimSuffix("feint run "+o.path, " "+defaultFile)
	if draft.Tap != nil && draft.Tap.Start != "" {
		next += " --allow-exec"
	}
	if !o.quiet {
		notes += "\nNext    " + next + "\n"
	}
	_, err = fmt.Print(report.Inert(fmt.Sprintf("Wrote %s for %s, with the goals %s.\n%s", o.path, subject, strings.Join(draft.GoalIDs(), ", "), notes)))
	return err
}

// readInput fills in the prompt, and the path from dir to its file if it has one.
func (a *app) readInput(spec *starter.Spec, args []string, dir, what string) (err error) {
	arg := append(args, "-")[0]
	info, missing := os.Stat(arg)
	switch {
	case spec.Prompt != "" && len(args) > 0:
		return errors.New("give the prompt once: as an argument or with --prompt")
	case spec.Prompt != "":
	case arg == "-":
		signal.Reset() // so that Ctrl-C ends the wait
		if term.IsTerminal(int(os.Stdin.Fd())) {
			a.console.Say("Paste " + what + ", then press Enter and Ctrl-D.")
		}
		spec.Prompt, err = campaign.ReadAll("standard input", os.Stdin)
	case missing == nil && info.IsDir():
		return fmt.Errorf("%s is a folder; name the file that holds %s", arg, what)
	case missing == nil:
		if spec.File, err = relative(dir, arg); err == nil {
			spec.Prompt, err = campaign.ReadText(arg)
		}
	case len(strings.Fields(arg)) < 3 && !strings.HasPrefix(arg, "curl ") && errors.Is(missing, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s", arg)
	default:
		spec.Prompt = arg
	}
	return err
}

func relative(dir, path string) (string, error) {
	dir, errDir := filepath.Abs(dir)
	path, errPath := filepath.Abs(path)
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), errors.Join(errDir, errPath, err)
}
