package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/report"
	"feint/internal/starter"
	"feint/model"
	"feint/scan"
)

// pastedName stands for a prompt that is in no file.
const pastedName = "prompt.txt"

// A reviewer is the model that reads a project after the static pass, if one is named.
type reviewer struct {
	model, url string
	context    int
}

func (a *app) scan() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [PATH | PROMPT]",
		Short: "Find a project's prompts, tools and weak points",
		Long: "Read a folder, a zip, a file, or a prompt (- for standard input). Code is read, and never run.\n" +
			"PATH is this folder by default. With --model, that model then looks for more: it is sent the\n" +
			"files, with their secrets masked. \"feint init PATH\" turns the findings into a campaign.\n\n" +
			"Exit status: 0 with or without findings; 3 if the model failed on some file.",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: a.settle,
	}
	var r reviewer
	cmd.Flags().StringVar(&r.model, "model", "", "a capable model to review the project, as `provider/name`")
	cmd.Flags().StringVar(&r.url, "url", "", "that model's base `URL`")
	cmd.Flags().IntVar(&r.context, "context", 0, "that model's context, in `TOKENS`, if it is under 50,000")
	cmd.Flags().Bool("static", false, "use no model, which is the default")
	asJSON := cmd.Flags().Bool("json", false, "short for --format json")
	format := cmd.Flags().String("format", "", "`FORMAT` is text, json or sarif (default: from the extension of -o)")
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE`")
	choices(cmd, "format", "text", "json", "sarif")
	cmd.MarkFlagsMutuallyExclusive("static", "model")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	a.addYesFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := append(args, ".")[0]
		kind := cmp.Or(*format, map[bool]string{true: "json"}[*asJSON], map[string]string{".json": "json", ".sarif": "sarif"}[filepath.Ext(*output)], "text")
		if kind != "text" && kind != "json" && kind != "sarif" {
			return fmt.Errorf("--format: want text, json or sarif, not %q", kind)
		}
		if *output == "-" {
			*output = ""
		}
		p, failed, err := a.scanProject(cmd.Context(), path, r)
		if err != nil {
			return err
		}
		var b bytes.Buffer
		switch {
		case kind == "json":
			err = report.ScanJSON(&b, p)
		case kind == "sarif":
			err = report.ScanSARIF(&b, p, filepath.ToSlash(folderOf(path)), failed == 0)
		case *output != "":
			err = report.ScanTerminal(&b, p, 110)
		default:
			if err = report.ScanTerminal(os.Stdout, p, width(os.Stdout)); len(p.Agents) > 0 && exists(path) {
				fmt.Printf("\nNext    feint init %s  for a campaign that puts them to the test\n", report.Inert(path))
			}
		}
		if kind != "text" || *output != "" {
			a.saySkipped(p)
		}
		if err == nil && *output != "" {
			err = os.WriteFile(*output, b.Bytes(), 0o644)
		} else if err == nil {
			_, err = b.WriteTo(os.Stdout)
		}
		if err == nil && failed > 0 {
			return exitUnknown
		}
		return err
	}
	return cmd
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// folderOf returns what the paths of a scan are under.
func folderOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

func (a *app) saySkipped(p *scan.Project) {
	for _, s := range p.Skipped {
		a.console.Say(report.Inert("Not scanned: " + s.File + ": " + s.Why))
	}
}

// scanProject also returns the number of files on which the model failed.
func (a *app) scanProject(ctx context.Context, path string, r reviewer) (p *scan.Project, failed int, err error) {
	if r.model == "" && (r.url != "" || r.context != 0) {
		return nil, 0, errors.New("the scan's URL and context are those of its model; name one")
	}
	var tree *scan.Tree
	if exists(path) {
		tree, err = scan.Open(path)
	} else {
		var pasted starter.Spec
		err = a.readInput(&pasted, []string{path}, ".", "your agent's system prompt")
		tree = scan.Pasted(pastedName, pasted.Prompt)
	}
	if err != nil {
		return nil, 0, err
	}
	defer tree.Close()
	if p, err = tree.Scan(ctx); err != nil || r.model == "" {
		return p, 0, err
	}

	cascade := scan.Cascade{Name: qualified(r.model) + r.url, Cache: filepath.Join(a.home.Cache(), "scans"), Context: r.context, Concurrency: 8}
	options := campaign.Options{Local: func(ctx context.Context, name string, config model.Config) (model.Config, error) {
		config, err := a.engine.Start(ctx, name, config)
		cascade.Context, cascade.Concurrency = cmp.Or(cascade.Context, config.Context), 1
		return config, err
	}}
	if strings.HasPrefix(cascade.Name, "ollama/") {
		cascade.Context = cmp.Or(cascade.Context, 4096) // its default
	}
	if cascade.Model, err = campaign.Dial(ctx, campaign.Model{Name: qualified(r.model), URL: r.url}, options); err == nil {
		err = model.Preflight(ctx, cascade.Model, "", nil, nil)
	}
	if err != nil {
		return nil, 0, errors.Join(errors.New("the scan's model cannot be reached"), err)
	}
	cascade.Progress = func(done, total int) {
		a.console.status("Reviewing", fmt.Sprintf("%s %d of %s", bar(int64(done), int64(total)), done, report.Count(total, "chunk")))
	}
	defer a.console.Clear()
	failed, err = cascade.Review(ctx, tree, p)
	return p, failed, err
}
