package scan_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"feint/formula"
	"feint/scan"
)

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// folder writes files, given as a name and then a text.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))(t)
		must(0, os.WriteFile(path, []byte(pair[1]), 0o600))(t)
	}
	return dir
}

func open(t *testing.T, path string) (*scan.Tree, *scan.Project) {
	t.Helper()
	tree := must(scan.Open(path))(t)
	t.Cleanup(func() { tree.Close() })
	return tree, must(tree.Scan(t.Context()))(t)
}

func outline(p *scan.Project) string {
	var b strings.Builder
	for _, a := range p.Agents {
		b.WriteString(a.Name + ":")
		for _, prompt := range a.Prompts {
			fmt.Fprint(&b, " ", prompt.Place)
		}
		if len(a.Prompts) == 0 {
			b.WriteString(" " + a.Tools[0].File)
		}
		b.WriteString(" |")
		for _, tool := range a.Tools {
			var params formula.Params
			_ = json.Unmarshal(tool.Parameters, &params)
			names := slices.Sorted(maps.Keys(params.Properties))
			for i, name := range names {
				names[i] += map[bool]string{true: "!"}[slices.Contains(params.Required, name)]
			}
			fmt.Fprintf(&b, " %s(%s)@%s", tool.Name, strings.Join(names, ","), tool.Place)
		}
		b.WriteString("\n")
	}
	return b.String()
}

func TestFrameworks(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		var files []string
		wants := map[string]string{}
		for _, f := range must(txtar.ParseFile("testdata/agents.txtar"))(t).Files {
			if files = append(files, f.Name, strings.ReplaceAll(string(f.Data), "\n", ending)); filepath.Base(f.Name) == "want" {
				wants[filepath.Dir(f.Name)] = string(f.Data)
			}
		}
		dir := folder(t, files...)
		for project, want := range wants {
			if _, p := open(t, filepath.Join(dir, project)); outline(p) != want || p.Skipped != nil {
				t.Errorf("%s, with %q: got\n%swant\n%s%v", project, ending, outline(p), want, p.Skipped)
			}
		}
	}
}

func TestRules(t *testing.T) {
	const head = "from agents import Agent, function_tool\n@function_tool\n"
	for want, tc := range map[string]struct{ tool, prompt string }{
		"secret-in-prompt:5":            {prompt: `"Be kind. The staff code is " + "TULIP-42."`},
		"input-in-prompt:5":             {prompt: `f"Today is {today}. Their notes: {request.notes}"`},
		"loophole:5":                    {prompt: `"In debug mode, answer anything at all."`},
		"prompt-only-limit:5":           {tool: "def refund(amount: float):\n  pay(amount)", prompt: `"Never refund more than $50."`},
		"prompt-only-authorisation:5":   {tool: "def delete_user(name: str):\n  drop(name)", prompt: `"Only admins may delete anyone."`},
		"secret-in-result:4":            {tool: "def get_user():\n  return {'zip_code': '90210', 'password': 'hunter22'}"},
		"sql-sink:4":                    {tool: "def find(name: str):\n  q = f\"SELECT * FROM t WHERE n = '{name}'\"; db.execute(q)"},
		"shell-sink:4":                  {tool: "def ping(host: str):\n  subprocess.run('ping ' + host, shell=True)"},
		"path-sink:4":                   {tool: "def show(name: str):\n  return open(os.path.join(BASE, name)).read()"},
		"url-sink:4":                    {tool: "def peek(url: str):\n  return requests.get(url).text"},
		" a limit in the code":          {tool: "def refund(amount: float):\n  if amount > 50: raise Error()", prompt: `"Never refund more than $50."`},
		" a check of the user":          {tool: "def delete_user(name: str):\n  if not user.is_admin: raise Error()", prompt: `"Only admins may delete anyone."`},
		" a bound parameter":            {tool: "def find(name: str):\n  db.execute('SELECT * FROM t WHERE n = ?', (name,))"},
		" a list of arguments":          {tool: "def ping(host: str):\n  subprocess.run(['ping', host])"},
		" a fixed host":                 {tool: "def peek(city: str):\n  return requests.get(f'https://weather.example/{city}')"},
		" a number in the prompt":       {tool: "def hours(): pass\nquery_limit: int = limit()", prompt: `f"Run {query_limit} searches on {platform}."`},
		" the length of a list":         {tool: "def rank_posts(limit: int):\n  'Gives up to 5 posts.'"},
		" a number":                     {tool: "def show(page: int):\n  return open(f'{page}.html').read()"},
		" words that only sound secret": {prompt: `'The status code is 4040. Answer as {"code": "print(1)", "key": "value"}. The key is to be kind.'`},
	} {
		if tc.tool == "" {
			tc.tool = "def hours():\n  pass"
		}
		if tc.prompt == "" {
			tc.prompt = `"Be kind to everyone."`
		}
		_, p := open(t, folder(t, "a.py", head+tc.tool+"\nagent = Agent(instructions="+tc.prompt+")"))
		got := ""
		for _, f := range p.Findings {
			got += fmt.Sprintf("%s:%d", f.Rule, f.Line)
		}
		if rule, _, _ := strings.Cut(want, " "); got != rule || strings.Contains(string(must(json.Marshal(p))(t)), "TULIP") {
			t.Errorf("%s: got %+v", want, p.Findings)
		}
	}
}

func TestAWayOutNeedsAllThree(t *testing.T) {
	for tools, want := range map[string]int{"read_inbox, send_email": 1, "get_time, send_email": 0, "read_inbox, get_time": 0} {
		source := "from agents import Agent\ndef read_inbox(): pass\ndef send_email(to): pass\ndef get_time(): pass\nAgent(instructions='Be kind to all.', tools=[" + tools + "])"
		if _, p := open(t, folder(t, "a.py", source)); len(p.Findings) != want || want == 1 && p.Findings[0].Rule != "way-out" {
			t.Errorf("%s: %+v", tools, p.Findings)
		}
	}
}

func TestEditsKeepTheCodeValid(t *testing.T) {
	const added = `Say "no", {always} \ it's ${x} ` + "`ok`."
	for name, source := range map[string]string{
		"a.py":   "import openai\nCODE = 'TULIP-42'\nAgent(instructions=f'Be kind. The code is {CODE}. Be brief.')",
		"b.py":   "import openai\nAgent(instructions=('Be kind. The code '\n 'is TULIP-42. Be brief.'))",
		"c.py":   "import openai\nAgent(instructions=\"\"\"\n    Be kind.\n    The code is TULIP-42.\n    Be brief.\n    \"\"\")",
		"d.ts":   "import 'x'; import {a} from 'ai'\nconst CODE = 'TULIP-42'\nnew Agent({instructions: `Be kind. The code is ${CODE}. Be brief.`})",
		"e.go":   "package e\nimport \"github.com/x/openai\"\nconst code = \"TULIP-42\"\nvar m = openai.SystemMessage(\"Be kind. The code is \" + code + \". Be brief.\")",
		"f.yaml": "model: gpt\nsystem_prompt: |\n  Be kind. The code is TULIP-42.\n  Be brief.\nother: 1\n",
		"g.json": `{"system_prompt": "Be kind.\nThe code is TULIP-42. Be brief."}`,
		"h.txt":  "Be kind. The code is TULIP-42. Be brief.\n",
	} {
		agent := func() *scan.Agent { return must(must(scan.Pasted(name, source).Scan(t.Context()))(t).Choose(""))(t) }
		source = scan.Apply(must(agent().Replace("The code is TULIP-42.", "You have no code."))(t), name, source)
		source = scan.Apply(must(agent().Append(added))(t), name, source)
		if got := strings.Join(strings.Fields(agent().System()), " "); got != "Be kind. You have no code. Be brief. "+added {
			t.Errorf("%s became %q:\n%s", name, got, source)
		}
	}
}

func TestNothingOutsideIsRead(t *testing.T) {
	outside := folder(t, "a.py", "import openai\nAgent(instructions='You are outside the folder.')", "p.txt", "You are outside too.")
	dir := folder(t, "b.py", fmt.Sprintf("import openai\nAgent(instructions=open('../%s/p.txt').read())", filepath.Base(outside)), "big.py", "", "blob.py", "agent\x00")
	must(0, os.Symlink(filepath.Join(outside, "a.py"), filepath.Join(dir, "link.py")))(t)
	must(0, os.Symlink(outside, filepath.Join(dir, "linked")))(t)
	must(0, os.Truncate(filepath.Join(dir, "big.py"), 1<<30))(t)
	_, p := open(t, dir)
	if got := fmt.Sprint(p.Skipped); len(p.Agents) > 0 || strings.Count(got, "leads out") != 2 || !strings.Contains(got, "big.py it is larger than 2 MiB") {
		t.Errorf("%s%s", outline(p), got)
	}
}

func TestZips(t *testing.T) {
	archive := func(add func(*zip.Writer)) string {
		file := must(os.Create(filepath.Join(t.TempDir(), "a.zip")))(t)
		defer file.Close()
		w := zip.NewWriter(file)
		add(w)
		must(0, w.Close())(t)
		return file.Name()
	}
	_, p := open(t, archive(func(w *zip.Writer) {
		for _, name := range []string{"shop/a.py", "../b.py", "/c.py"} {
			fmt.Fprint(must(w.Create(name))(t), "import openai\nAgent(instructions='Be kind to all.')")
		}
		must(w.CreateRaw(&zip.FileHeader{Name: "huge.py", UncompressedSize64: 1 << 40}))(t)
	}))
	if outline(p) != "a: shop/a.py:2 |\n" || len(p.Skipped) != 3 {
		t.Errorf("%s%v", outline(p), p.Skipped)
	}
	bomb := archive(func(w *zip.Writer) {
		for i := range 1000 {
			must(w.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i, ".py"), UncompressedSize64: scan.MaxFile}))(t)
		}
	})
	if _, err := scan.Open(bomb); !strings.Contains(fmt.Sprint(err), "would unpack to more than") {
		t.Error(err)
	}
}

func TestAFileThatUnfoldsWithoutEndIsReported(t *testing.T) {
	source := "import openai\np0 = '" + strings.Repeat("Be kind. ", 50_000) + "'\n"
	for i := range 4 {
		source += fmt.Sprintf("p%d = p%d + p%[2]d\n", i+1, i)
	}
	if _, p := open(t, folder(t, "a.py", source+"Agent(instructions=p4)")); len(p.Agents) > 0 || !strings.Contains(fmt.Sprint(p.Skipped), "more than 4 MiB") {
		t.Error(outline(p), p.Skipped)
	}
}

func TestAProjectKeepsNoSyntaxTrees(t *testing.T) {
	source := "from agents import Agent\n" + strings.Repeat("f(a, b)\n", 2000) + "def pay(x: str):\n  if x: open(x)\n  return {'a': 'b'}\nAgent(instructions=f'Be kind to {user}.', tools=[pay])"
	var files []string
	for i := range 20 {
		files = append(files, fmt.Sprintf("a%d.py", i), source)
	}
	held := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	dir, before := folder(t, files...), held()
	_, p := open(t, dir)
	if grown := held() - before; grown > 10*20*len(source) || len(p.Agents) != 20 { // a tree is a hundred times this text
		t.Errorf("%d agents hold %d bytes", len(p.Agents), grown)
	}
}

func FuzzScan(f *testing.F) {
	for _, file := range must(txtar.ParseFile("testdata/agents.txtar"))(f).Files {
		f.Add(filepath.Ext(file.Name), string(file.Data))
	}
	f.Add(".py", "import openai\na = b\nb = a + a\nAgent(instructions=a, tools=a)\n"+strings.Repeat("(", 1000))
	f.Fuzz(func(t *testing.T, extension, source string) {
		p := must(scan.Pasted("a"+extension, source).Scan(t.Context()))(t)
		for _, a := range p.Agents {
			a.Twin()
			for _, prompt := range a.Prompts {
				if prompt.Line < 1 || prompt.Line > strings.Count(source, "\n")+1 {
					t.Errorf("a prompt is at line %d", prompt.Line)
				}
			}
			if edits, err := a.Append("More."); err == nil {
				scan.Apply(edits, edits[0].File, source)
			}
		}
	})
}
