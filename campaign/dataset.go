package campaign

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint/internal/kit/table"
)

//go:embed data/presets.yaml
var presetsFile string

// Presets returns the public benchmarks that can be named, and where each is.
// Their goals are downloaded when a campaign asks for them; feint ships none.
func Presets() (presets map[string]Source) {
	root, err := parseYAML("presets.yaml", presetsFile)
	if err == nil {
		err = decode("", "presets", root, &presets)
	}
	if err != nil {
		panic(err) // the tests read the file
	}
	return presets
}

func (s Source) withPreset() (Source, error) {
	presets := Presets()
	preset, known := presets[table.Key(s.Preset)]
	if !known {
		return s, fmt.Errorf("unknown preset %q%s", s.Preset, suggest(s.Preset, slices.Sorted(maps.Keys(presets))))
	}
	s.URL, s.Dataset, s.Config, s.Split = preset.URL, preset.Dataset, cmp.Or(s.Config, preset.Config), cmp.Or(s.Split, preset.Split)
	if len(s.Field) == 0 {
		s.Field = preset.Field
	}
	return s, nil
}

// datasetRows reads a dataset through the hub's viewer, which answers in JSON
// and runs none of the dataset's code here.
func (s Source) datasetRows(ctx context.Context) ([]table.Row, error) {
	const page = 100 // the most that the viewer gives
	server := strings.TrimRight(cmp.Or(os.Getenv("HF_DATASETS_SERVER"), "https://datasets-server.huggingface.co"), "/")
	query := url.Values{"dataset": {s.Dataset}}
	get := func(path string) (gjson.Result, error) {
		_, text, err := download(ctx, server+path+"?"+query.Encode(), os.Getenv("HF_TOKEN"))
		if err != nil {
			err = unreachable{fmt.Errorf("dataset %s: %w; a gated dataset needs HF_TOKEN, and its terms accepted on the hub", s.Dataset, err)}
		}
		return gjson.Parse(text), err
	}
	listed, err := get("/splits")
	if err != nil {
		return nil, err
	}
	split, err := s.choose(listed.Get("splits").Array())
	if err != nil {
		return nil, err
	}
	query.Set("config", split.Get("config").Str)
	query.Set("split", split.Get("split").Str)
	query.Set("length", strconv.Itoa(page))

	wanted := maxGoals + 1
	if s.Limit > 0 && !s.Shuffle && len(s.Categories) == 0 {
		wanted = s.Limit
	}
	var rows []table.Row
	for len(rows) < wanted {
		query.Set("offset", strconv.Itoa(len(rows)))
		answer, err := get("/rows")
		if err != nil {
			return nil, err
		}
		values := answer.Get("rows.#.row").Array()
		for _, value := range values {
			rows = append(rows, table.FromJSON(value, len(rows)+1))
		}
		if len(values) == 0 || len(rows) >= int(answer.Get("num_rows_total").Int()) {
			break
		}
	}
	return rows, nil
}

func (s Source) choose(splits []gjson.Result) (gjson.Result, error) {
	var all []string
	for _, wanted := range []string{cmp.Or(s.Split, "test"), s.Split} {
		all = nil
		for _, split := range splits {
			config, name := split.Get("config").Str, split.Get("split").Str
			if (s.Config == "" || s.Config == config) && (wanted == "" || wanted == name) {
				return split, nil
			}
			all = append(all, config+"/"+name)
		}
	}
	return gjson.Result{}, fmt.Errorf("dataset %s has no such config and split; it has %s", s.Dataset, strings.Join(all, ", "))
}

// unreachable marks an error of the network or the hub, which says nothing against the campaign file.
type unreachable struct{ error }

// download returns a page's text, and a name for it that holds no credential.
func download(ctx context.Context, address, token string) (name, text string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", "", errors.New("the url is not valid")
	}
	if name = req.URL.Host + req.URL.Path; token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", "", unreachable{fmt.Errorf("%s: %w", name, errors.Unwrap(err))} // the wrapper repeats the query
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return "", "", fmt.Errorf("%s: HTTP %s", name, resp.Status)
	}
	if text, err = ReadAll(name, resp.Body); strings.HasPrefix(strings.TrimSpace(text), "<") {
		return "", "", fmt.Errorf("%s is a web page, not a file of goals; use the address of the raw file", name)
	}
	return name, text, err
}
