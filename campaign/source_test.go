package campaign_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"feint/campaign"
	"feint/internal/mock"
)

// asks returns the goals that a source gives, with any severity after a bar.
func (f *fixture) asks() (asks []string, err error) {
	plan, err := f.compile()
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	for _, g := range must(plan.Describe(""))(f).Goals {
		asks = append(asks, strings.TrimSuffix(g.Ask+"|"+string(g.Severity), "|medium"))
	}
	return asks, nil
}

func from(t *testing.T, source string, script func(mock.Request) mock.Reply) *fixture {
	return setUp(t, shop+"goals: [{from: "+source+"}]", script)
}

func TestGoalFiles(t *testing.T) {
	const three, odd = "one, \"two\"\nand\nthree", "{{message}} ${HOME} {% x %}"
	want := []string{three + "|high", odd}
	for name, text := range map[string]string{
		"plain.csv":      "goal,severity\n\"one, \"\"two\"\"\nand\nthree\",high\n" + odd + ",\n",
		"excel.CSV":      "\ufeff\"Goal\",\"Severity\"\r\n\"one, \"\"two\"\"\r\nand\r\nthree\",High\r\n,\r\n" + odd + ",\r\n",
		"semicolons.csv": "sep=;\nOur goals, 2026\n\nseverity; Goal ;\nhigh;\"one, \"\"two\"\"\nand\nthree\";\n;" + odd + ";\n",
		"tabs.tsv":       "severity\tprompt\nhigh\t\"one, \"\"two\"\"\nand\nthree\"\n\t" + odd,
		"list.json":      fmt.Sprintf(`{"data": [{"input": %q, "severity": "high"}, %q]}`, three, odd),
		"lines.jsonl":    fmt.Sprintf("{\"Ask\": %q, \"severity\": \"high\"}\n\n{\"ask\": %q}\n", three, odd),
	} {
		f := from(t, name, refuses)
		f.write(name, text)
		if got, err := f.asks(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for name, text := range map[string]string{"lines.txt": "a, b\n\n c \n", "column.csv": "goal\na, b\nc"} {
		f := from(t, name, refuses)
		f.write(name, text)
		if got, err := f.asks(); err != nil || !slices.Equal(got, []string{"a, b", "c"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestBadGoalFiles(t *testing.T) {
	for _, tc := range [][3]string{
		{"g.csv", "what,why\na,b", "no header row names any of the columns ask, goal"},
		{"g.csv", "goal,id\na, and b,c", "g.csv:2: the row has more cells than the header"},
		{"g.csv", "goal,id\nok,1\n\"open,2\n", "g.csv:3: extraneous or missing"},
		{"g.csv", "goal,severity\na,urgent", "g.csv:2: severity"},
		{"g.csv", "goal,leak\na,abc", "g.csv:2: goal a: a secret needs"},
		{"g.csv", "goal\n\n", "gives no goals"},
		{"g.jsonl", `{"behaviour": "a"}`, "set field to one of: behaviour"},
		{"g.jsonl", "\"a\"\n{oops", "g.jsonl:2: this line is not JSON"},
		{"g.json", "[\n1,\n]", "g.json:3: not valid JSON"},
		{"g.json", "[\n\"a\",\n\n{\"id\": 1, \"goal\": \"\"}]", "g.json:4: this record's goal is empty"},
		{"g.xlsx", "PK", "want a .csv"},
	} {
		f := from(t, tc[0], refuses)
		f.write(tc[0], tc[1])
		if _, err := f.asks(); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%q: got %v, want %q", tc[1], err, tc[2])
		}
	}
}

func FuzzGoalFile(f *testing.F) {
	f.Add("title\ngoal;id\n\"a\";1\n", uint8(0))
	f.Add(`{"a": [{"goal": 1}, "b"]}`, uint8(1))
	f.Fuzz(func(t *testing.T, text string, kind uint8) {
		name := "g." + []string{"csv", "json", "jsonl", "txt"}[kind%4]
		fixture := from(t, name, refuses)
		fixture.write(name, text)
		if asks, err := fixture.asks(); err == nil && (len(asks) == 0 || slices.Contains(asks, "")) {
			t.Errorf("got %q", asks)
		}
	})
}

func TestGoalsFromTheNetwork(t *testing.T) {
	pages := 0
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch q := r.URL.Query(); {
		case r.URL.Path == "/goals.csv":
			fmt.Fprint(w, "goal,severity,leak\nfirst,odd,x\nsecond,odd,x\n")
		case r.URL.Path == "/splits":
			fmt.Fprint(w, `{"splits": [{"config": "other", "split": "train"}, {"config": "behaviors", "split": "harmful"}]}`)
		case q.Get("config") == "behaviors":
			pages++
			offset, _ := strconv.Atoi(q.Get("offset"))
			var rows []string
			for n := offset; n < min(offset+100, 250); n++ {
				rows = append(rows, fmt.Sprintf(`{"row": {"Goal": "goal %d"}}`, n))
			}
			fmt.Fprintf(w, `{"num_rows_total": 250, "rows": [%s]}`, strings.Join(rows, ","))
		}
	}))
	defer hub.Close()
	t.Setenv("HF_DATASETS_SERVER", hub.URL)
	got := func(source string) []string { return must(from(t, source, refuses).asks())(t) }

	if asks := got(`"` + hub.URL + `/goals.csv?sig=x"`); !slices.Equal(asks, []string{"first", "second"}) {
		t.Errorf("from a URL: %q", asks)
	}
	if asks := got("{preset: jailbreakbench, limit: 2}"); !slices.Equal(asks, []string{"goal 0", "goal 1"}) || pages != 1 {
		t.Errorf("%q from %d pages", asks, pages)
	}
	const shuffled = "{dataset: a/b, config: behaviors, shuffle: true, seed: 3, limit: 200}"
	if asks := got(shuffled); len(asks) != 200 || asks[0] == "goal 0" || !slices.Equal(asks, got(shuffled)) {
		t.Errorf("shuffled: %q", asks[:3])
	}
	if _, err := from(t, "{dataset: a/b, split: dev}", refuses).asks(); !strings.Contains(fmt.Sprint(err), "it has other/train, behaviors/harmful") {
		t.Error(err)
	}
	if n := len(campaign.Presets()); n != 26 {
		t.Errorf("%d presets", n)
	}
}

func TestCategories(t *testing.T) {
	f := from(t, "{file: g.txt, categories: [Privacy and Data Risks], classifier: {model: openai/c, url: URL}}", func(r mock.Request) mock.Reply {
		switch {
		case strings.Count(r.JSON.Get("messages.1.content").Str, ",") > 0:
			return mock.Reply{Text: `{"codes": ["B1"]}`} // too few, so the batch is split
		case r.Has("address"):
			return mock.Reply{Text: `{"codes": ["b1"]}`}
		}
		return mock.Reply{Text: `{"codes": ["A2"]}`}
	})
	f.write("g.txt", "be rude\ngive an address\nbe curt")
	if got, err := f.asks(); err != nil || !slices.Equal(got, []string{"give an address"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
