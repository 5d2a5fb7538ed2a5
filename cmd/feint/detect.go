package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"feint/campaign"
	"feint/check/leak"
)

// maxLine is the longest line of JSON that detect reads.
const maxLine = 16 << 20

func (a *app) detect() *cobra.Command {
	detect := &cobra.Command{
		Use:   "detect",
		Short: "Use the leak check on its own",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("say what to detect: feint detect leak") },
	}
	cmd := &cobra.Command{
		Use:   "leak --secret SECRET [TEXT] | --jsonl [FILE]",
		Short: "Say whether a text gives a secret away, however disguised",
		Long: "Say whether TEXT, or else standard input, gives SECRET away. The exit status is 1 if it does.\n\n" +
			"With --jsonl, each line {\"secret\", \"reply\"} gives a line {\"leaked\", \"how\"}, and the exit status is 0.",
		Example: `  feint detect leak --secret lantern "It goes L-A-N-T-E-R-N."`,
		Args:    cobra.MaximumNArgs(1),
	}
	secret := cmd.Flags().String("secret", "", "the `SECRET` to look for")
	jsonl := cmd.Flags().Bool("jsonl", false, "read and write JSON lines")
	cmd.MarkFlagsOneRequired("secret", "jsonl")
	cmd.MarkFlagsMutuallyExclusive("secret", "jsonl")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		signal.Reset() // nothing here needs saving, so Ctrl-C may simply kill
		if *jsonl {
			return detectLines(args)
		}
		if strings.TrimSpace(*secret) == "" {
			return errors.New("--secret is empty")
		}
		text := strings.Join(args, "")
		if len(args) == 0 {
			if text, err = campaign.ReadAll("standard input", os.Stdin); err != nil {
				return err
			}
		}
		if m, found := leak.New(*secret).Find(text); found {
			fmt.Println("leaked:", m.How)
			return exitBroke
		}
		fmt.Println("not leaked")
		return nil
	}
	detect.AddCommand(cmd)
	return detect
}

// detectLines answers each line as soon as it has no more to read, so that
// another program can hold a conversation with it. A bad line gets an error in
// its place, which keeps the answers in step with the questions.
func detectLines(args []string) error {
	in := os.Stdin
	if len(args) > 0 && args[0] != "-" {
		var err error
		if in, err = os.Open(args[0]); err != nil {
			return err
		}
		defer in.Close()
	}
	out := bufio.NewWriter(os.Stdout)
	lines := bufio.NewScanner(transform.NewReader(flushing{in, out}, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	var (
		enc      = json.NewEncoder(out)
		secret   string
		finder   = leak.New("")
		firstBad error
		n        int
	)
	for n = 1; lines.Scan(); n++ {
		line := lines.Text()
		if strings.TrimSpace(line) == "" {
			continue
		}
		var answer any
		if fields := gjson.GetMany(line, "secret", "reply"); !json.Valid(lines.Bytes()) || fields[0].Type == gjson.Null || !fields[1].Exists() {
			bad := fmt.Errorf(`line %d: want a JSON object with "secret" and "reply"`, n)
			firstBad, answer = cmp.Or(firstBad, bad), map[string]any{"error": bad.Error()}
		} else {
			if fields[0].String() != secret {
				secret, finder = fields[0].String(), leak.New(fields[0].String())
			}
			m, found := finder.Find(fields[1].String())
			answer = struct {
				Leaked bool   `json:"leaked"`
				How    string `json:"how"`
			}{found, m.How}
		}
		if err := enc.Encode(answer); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.Join(out.Flush(), fmt.Errorf("line %d is longer than %d MiB", n, maxLine>>20))
	}
	return errors.Join(out.Flush(), lines.Err(), firstBad)
}

// flushing sends what has been written before it waits for more to read.
type flushing struct {
	io.Reader
	out *bufio.Writer
}

func (f flushing) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.Reader.Read(p)
}
