package model

import (
	"context"
	"fmt"
	"net/http"

	"feint"
	"feint/remote"
)

// An Embedder turns texts into vectors, one for each.
type Embedder interface {
	Embed(ctx context.Context, texts []string, budget feint.Budget) ([][]float64, error)
}

// Embed implements [Embedder]. The budget may be nil.
func (c *Client) Embed(ctx context.Context, texts []string, budget feint.Budget) ([][]float64, error) {
	path, vectorsAt := "/embeddings", "data.#.embedding"
	if _, isOllama := c.provider.protocol.(ollama); isOllama {
		path, vectorsAt = "/api/embed", "embeddings"
	}
	sent := body{{key: "model", value: c.name}, {key: "input", value: texts}}
	payload, err := sent.encode()
	if err != nil {
		return nil, err
	}
	var vectors [][]float64
	err = c.remote.Retry(ctx, func() error {
		if budget != nil {
			most := c.config.Price.most(len(payload), 0)
			if err := budget.Reserve(ctx, most); err != nil {
				return err
			}
			defer budget.Settle(most, most)
		}
		return c.exchange(ctx, http.MethodPost, endpoint(c.base, path), payload, func(r *http.Response) error {
			doc, err := remote.ReadJSON(r)
			if err != nil {
				return err
			}
			vectors = nil
			for _, row := range doc.Get(vectorsAt).Array() {
				var vector []float64
				for _, x := range row.Array() {
					vector = append(vector, x.Num)
				}
				vectors = append(vectors, vector)
			}
			if len(vectors) != len(texts) {
				return &remote.Error{Message: fmt.Sprintf("%d texts gave %d embeddings", len(texts), len(vectors))}
			}
			return nil
		})
	})
	return vectors, err
}
