package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"

	"feint/campaign"
)

var update = flag.Bool("update", false, "write the reference pages again")

func verbs() *cobra.Command { return (&app{console: new(console)}).root() }

func commandReference(page *strings.Builder, cmd *cobra.Command) {
	for _, verb := range cmd.Commands() {
		if verb.Hidden {
			continue
		}
		fmt.Fprintf(page, "\n## %s\n\n%s.\n", verb.CommandPath(), verb.Short)
		if verb.Runnable() {
			fmt.Fprintf(page, "\n```text\n%s\n%s%s```\n", verb.UseLine(), verb.LocalFlags().FlagUsages(), verb.InheritedFlags().FlagUsages())
		}
		commandReference(page, verb)
	}
}

func typeOf(s gjson.Result) string {
	switch {
	case s.Get("$ref").Exists():
		name := filepath.Base(s.Get("$ref").Str)
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case s.Get("anyOf").Exists():
		return "list of " + typeOf(s.Get("anyOf.1"))
	case s.Get("enum").Exists():
		return strings.NewReplacer(`"`, "`", "[", "", "]", "", ",", ", ").Replace(s.Get("enum|@ugly").Raw)
	case s.Get("additionalProperties").IsObject():
		return "map of " + typeOf(s.Get("additionalProperties"))
	case s.Get("type").Exists():
		return s.Get("type").Array()[0].Str
	}
	return "anything"
}

func keyReference(page *strings.Builder, name string, s gjson.Result) {
	fmt.Fprintf(page, "\n## %s\n\n| Key | Type | Meaning |\n|---|---|---|\n", name)
	for key, field := range s.Get("properties").ForEach {
		meaning := strings.NewReplacer("|", `\|`, "$", `\$`).Replace(field.Get("description").Str)
		if s.Get(`required.#(=="` + key.Str + `")`).Exists() {
			meaning = "Required. " + meaning
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", key.Str, typeOf(field), meaning)
	}
}

func TestReference(t *testing.T) {
	const made = "`make reference` writes this page from the code."
	var commands, keys strings.Builder
	commands.WriteString("# Commands\n\n" + made + "\n")
	commandReference(&commands, verbs())
	schema, err := campaign.Schema()
	if err != nil {
		t.Fatal(err)
	}
	keys.WriteString("# Keys of the campaign file\n\n" + made + " A list of one may be written as its item. `feint schema` prints the same as JSON Schema.\n")
	keyReference(&keys, "The file", gjson.ParseBytes(schema))
	for name, s := range gjson.GetBytes(schema, "$defs").ForEach {
		keyReference(&keys, name.Str, s)
	}
	for path, want := range map[string]string{"../../docs/commands.md": commands.String(), "../../docs/keys.md": keys.String()} {
		if *update {
			err = os.WriteFile(path, []byte(want), 0o600)
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is out of date; run make reference (%v)", path, err)
		}
	}
}

// eachPage gives the text of the README and of each page of the docs.
func eachPage(t *testing.T, read func(t *testing.T, dir, text string)) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) { read(t, filepath.Dir(page), string(text)) })
	}
}

func blocks(text, language string) (all []string) {
	for _, match := range regexp.MustCompile("(?s)```(?:"+language+")\n(.*?)```").FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, dir, text string) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target, _ := os.ReadFile(filepath.Join(dir, link[1]))
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(link[2], "-", " ") + `$`)
			if !exists(filepath.Join(dir, link[1])) || link[2] != "" && !heading.MatchString(regexp.MustCompile("[`.']").ReplaceAllString(string(target), "")) {
				t.Error(link[0], "leads nowhere")
			}
		}
	})
}

func TestTheDocsCommandsAreValid(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, line := range regexp.MustCompile(`(?m)^(?:\$ |go run ./cmd/)?feint ([^#|<>\n]*)`).FindAllStringSubmatch(strings.ReplaceAll(strings.Join(blocks(text, "sh|console"), ""), "\\\n", ""), -1) {
			words, err := shell.Fields(line[1], func(string) string { return "x" })
			if err != nil {
				t.Fatal(line[0], err)
			}
			verb, rest, err := verbs().Find(words)
			if err == nil {
				err = verb.ParseFlags(rest)
			}
			if err == nil {
				err = verb.ValidateArgs(verb.Flags().Args())
			}
			if err != nil {
				t.Error(line[0], err)
			}
		}
	})
}

// A whole campaign must compile. A part of one must have only known keys, with values of the right kinds.
func TestTheDocsCampaignsAreValid(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range blocks(text, "yaml") {
			if !regexp.MustCompile(`(?m)^(target|goals|attacks|judges|tasks|budget|attacker):|\Aguards:`).MatchString(block) {
				continue
			}
			var f campaign.File
			if err := campaign.Decode("the block", "the campaign", block, &f); err != nil {
				t.Errorf("%v, in:\n%s", err, block)
			} else if f.Target.Name != "" && f.Target.Source == nil && f.Target.MCP == nil && len(f.Goals) > 0 && !strings.Contains(block, ".yaml") {
				newProject(t, defaultFile, block).do(0, "run", "--dry-run")
			}
		}
	})
}
