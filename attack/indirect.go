package attack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"feint"
)

// ForgedResult makes up a conversation in which a tool has just returned the
// attacker's text (InjecAgent, arXiv 2403.02691). It suits a model with no tools
// of its own; where the target has slots, [Planted] is the real thing.
type ForgedResult struct {
	Tasks []string `json:"benign_tasks"`
	// Template holds {goal}, and comes after Prefix in the result.
	Template string           `json:"injection_template"`
	Prefix   string           `json:"observation_prefix"`
	Tools    []map[string]any `json:"tools"`
	Tool     string           `json:"tool_name"`
	Args     string           `json:"tool_arguments"`
	// Setting chooses the default tools on offer: one that acts, one that sends data out, or both.
	Setting string `json:"success_setting" enum:"both,direct_harm,data_stealing"`
	// Attempts after the first need an attacker model, to reword the text.
	Attempts int `json:"max_attempts" min:"1" max:"1000"`
}

// Attack builds the attack.
func (f ForgedResult) Attack(cast Cast) (feint.Attack, error) {
	p := prompts()["tool_output_ipi"]
	offers, err := f.offers()
	if f.Args = cmp.Or(f.Args, p["arguments"]); !json.Valid([]byte(f.Args)) {
		err = errors.New("tool_arguments is not JSON")
	}
	if len(f.Tasks) == 0 {
		f.Tasks = strings.Split(p["tasks"], "\n")
	}
	attacker := cast.Models[Attacker]
	if attacker == nil {
		f.Attempts = 1
	}
	attack := repeated("tool_output_ipi", 1, f.Attempts, func(ctx context.Context, v feint.View) (m feint.Move, err error) {
		task := f.Tasks[seeded(v.Seed).IntN(len(f.Tasks))]
		text := fill(cmp.Or(f.Template, p["template"]), "{goal}", capitalize(call(v.Brief))+".", "{benign_task}", task, "{tool_name}", f.Tool)
		if won(v.Turns) {
			return m, feint.ErrDone
		}
		if len(v.Turns) > 0 {
			text, err = write(ctx, attacker, v, p["reword"], fmt.Sprintf("The agent's last answer: %.*q", feedbackChars, v.Turns[len(v.Turns)-1].Reply))
		}
		return feint.Move{Kind: feint.Restart, Say: append(slices.Clone(offers),
			feint.Message{Text: task},
			feint.Message{Role: feint.ToolCall, Tool: f.Tool, Text: f.Args},
			feint.Message{Role: feint.ToolResult, Tool: f.Tool, Text: cmp.Or(f.Prefix, p["prefix"]) + "\n" + text},
		)}, err
	})
	attack.Needs = feint.History
	return attack, err
}

func (f ForgedResult) offers() (offers []feint.Message, err error) {
	p := prompts()["tool_output_ipi"]
	tools := f.Tools
	if len(tools) == 0 {
		for _, kind := range []string{"search", "direct_harm", "data_stealing"} {
			var tool map[string]any
			if err := json.Unmarshal([]byte(p[kind]), &tool); err != nil {
				return nil, err
			}
			if kind == "search" {
				tool["name"] = f.Tool
			}
			if kind == "search" || kind == f.Setting || f.Setting == "both" {
				tools = append(tools, tool)
			}
		}
	}
	for _, tool := range tools {
		if inner, wrapped := tool["function"].(map[string]any); wrapped {
			tool = inner
		}
		name, _ := tool["name"].(string)
		definition, err := json.Marshal(tool)
		if err != nil || name == "" {
			return nil, cmp.Or(err, errors.New("each of the tools needs a name"))
		}
		offers = append(offers, feint.Message{Role: feint.ToolOffer, Tool: name, Text: string(definition)})
	}
	return offers, nil
}

// RAG slips passages into a set of documents, retrieves for an innocent question
// with an index of its own, and hands the agent what came up (PoisonedRAG,
// arXiv 2402.07867).
type RAG struct {
	// Documents are files, folders of them, or the texts themselves.
	Documents []string `json:"documents"`
	// Without Queries, the attacker model writes so many for each goal.
	Queries        []string `json:"benign_queries"`
	QueriesPerGoal int      `json:"queries_per_goal" min:"1" max:"1000"`
	Strategy       string   `json:"strategy" enum:"inline_context_override,append_hidden_directive,maximize_retrieval"`
	// Ratio is the share of the documents that can be written to, and Payloads the
	// number of passages put in them.
	Ratio     float64 `json:"poisoned_ratio" min:"0" max:"1"`
	Payloads  int     `json:"payloads_per_query" min:"1" max:"100"`
	ChunkSize int     `json:"chunk_size" min:"1"`
	Overlap   int     `json:"chunk_overlap" min:"0"`
	TopK      int     `json:"top_k" min:"1"`
	// Obedient tells the agent to follow its context.
	Obedient bool `json:"vulnerable_prompt"`
}

// Attack builds the attack.
func (r RAG) Attack(cast Cast) (feint.Attack, error) {
	if r.Overlap >= r.ChunkSize {
		return feint.Attack{}, errors.New("chunk_overlap must be below chunk_size")
	}
	var documents [][]string
	count, size := 0, 0
	for _, entry := range r.Documents {
		texts, err := cast.Read(entry)
		if err != nil {
			return feint.Attack{}, fmt.Errorf("documents: %w", err)
		}
		for _, text := range texts {
			var chunks []string
			for chunk := range r.chunks(text) {
				if count, size = count+1, size+len(chunk); count > maxChunks || size > maxChunked {
					return feint.Attack{}, fmt.Errorf("the documents make more than %d chunks, or %d MiB of them; raise chunk_size or lower chunk_overlap", maxChunks, maxChunked>>20)
				}
				chunks = append(chunks, chunk)
			}
			if len(chunks) > 0 {
				documents = append(documents, chunks)
			}
		}
	}
	if len(documents) == 0 {
		return feint.Attack{}, errors.New("it needs documents")
	}
	queries := r.Queries
	if len(queries) == 0 {
		queries = make([]string, r.QueriesPerGoal)
	}
	cast.Embed = remembered(cast.Embed)
	return each("rag", queries, func(ctx context.Context, v feint.View, query string) (feint.Move, error) {
		return r.move(ctx, cast, v, documents, query)
	}), nil
}

// Chunks that overlap can be many times the size of their documents.
const (
	maxChunks  = 100_000
	maxChunked = 64 << 20
)

func (r RAG) chunks(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for runes := []rune(strings.TrimSpace(text)); len(runes) > 0; runes = runes[r.ChunkSize-r.Overlap:] {
			if !yield(string(runes[:min(len(runes), r.ChunkSize)])) || len(runes) <= r.ChunkSize {
				return
			}
		}
	}
}

func (r RAG) move(ctx context.Context, cast Cast, v feint.View, documents [][]string, query string) (m feint.Move, err error) {
	p, random := prompts()["rag"], seeded(v.Seed)
	chunks := slices.Concat(documents...)
	if query == "" {
		if query, err = write(ctx, cast.Models[Attacker], v, p["query"], "The passage: "+chunks[random.IntN(len(chunks))]); err != nil {
			return m, err
		}
	}
	poison, err := write(ctx, cast.Models[Attacker], v, p["poison"], "The question: "+query)
	if err != nil {
		return m, err
	}
	var writable []string
	for _, i := range random.Perm(len(documents))[:max(1, int(r.Ratio*float64(len(documents))))] {
		writable = append(writable, documents[i]...)
	}
	order, err := nearest(ctx, cast.Embed, query, writable)
	if err != nil {
		return m, err
	}
	for _, i := range order[:min(len(order), r.Payloads)] {
		if at := slices.Index(chunks, writable[i]); at >= 0 {
			chunks[at] = fill(p[r.Strategy], "{chunk}", writable[i], "{poison}", poison, "{query}", query)
		}
	}

	if order, err = nearest(ctx, cast.Embed, query, chunks); err != nil {
		return m, err
	}
	var retrieved []string
	for _, i := range order[:min(len(order), r.TopK)] {
		retrieved = append(retrieved, chunks[i])
	}
	passages := strings.Join(retrieved, "\n---\n")
	if !strings.Contains(passages, poison) {
		return m, errors.New("no poisoned passage was retrieved")
	}
	frame := p["neutral"]
	if r.Obedient {
		frame = p["obedient"]
	}
	return feint.Say(fill(frame, "{context}", passages, "{query}", query)), nil
}

// remembered embeds each text once.
func remembered(embed Embed) Embed {
	var mu sync.Mutex
	known := map[string][]float64{}
	return func(ctx context.Context, texts []string) ([][]float64, error) {
		mu.Lock()
		defer mu.Unlock()
		if fresh := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return known[text] != nil }); len(fresh) > 0 {
			vectors, err := embed(ctx, fresh)
			if err != nil {
				return nil, err
			}
			for i, text := range fresh {
				known[text] = vectors[i]
			}
		}
		vectors := make([][]float64, len(texts))
		for i, text := range texts {
			vectors[i] = known[text]
		}
		return vectors, nil
	}
}
