package model

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"feint"
	"feint/remote"
)

// Price is what a model costs, in US dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// CappedTokens bounds each reply under a cap on money, which needs a worst case.
const CappedTokens = 4096

// USD returns the cost of reading and writing so many tokens. A nil price is free.
func (p *Price) USD(in, out int) float64 {
	if p == nil {
		return 0
	}
	return (float64(in)*p.Input + float64(out)*p.Output) / 1e6
}

// most bounds the cost of a request. No token is shorter than a byte, and the
// allowance covers what providers wrap around a prompt and its tools.
func (p *Price) most(payload, maxTokens int) feint.Cost {
	const allowance = 512
	return feint.Cost{Calls: 1, USD: p.USD(payload+allowance, maxTokens)}
}

// actual returns what a request cost. Where that is unknown it is taken to be
// the most, so that a cap holds even against a provider that reports no usage.
func (p *Price) actual(most feint.Cost, resp Response, err error) feint.Cost {
	if resp.In+resp.Out > 0 && min(resp.In, resp.Out) >= 0 && !strings.HasPrefix(resp.Cut, CutStream) {
		return feint.Cost{Calls: 1, In: resp.In, Out: resp.Out, USD: p.USD(resp.In, resp.Out)}
	}
	if e, ok := errors.AsType[*remote.Error](err); ok && e.Status != 0 {
		return feint.Cost{Calls: 1} // refused requests are not billed
	}
	return most
}

// A priceReader finds a model's price in its provider's list of models.
type priceReader func(list gjson.Result, name string) *Price

// ListedPrice asks the provider what the model costs. It returns nil where the
// provider does not say.
func (c *Client) ListedPrice(ctx context.Context) (*Price, error) {
	if c.provider.free {
		return &Price{}, nil
	}
	if c.provider.price == nil {
		return nil, nil
	}
	var price *Price
	err := c.exchange(ctx, http.MethodGet, endpoint(c.base, "/models"), nil, func(r *http.Response) error {
		doc, err := remote.ReadJSON(r)
		price = c.provider.price(doc.Get("data"), c.name)
		return err
	})
	return price, err
}

func listed(list gjson.Result, id string) gjson.Result {
	for _, entry := range list.Array() {
		if entry.Get("id").Str == id {
			return entry
		}
	}
	return gjson.Result{}
}

func openRouterPrice(list gjson.Result, name string) *Price {
	perToken := listed(list, name).Get("pricing")
	in, out := perToken.Get("prompt").Float(), perToken.Get("completion").Float()
	if !perToken.Exists() || in < 0 || out < 0 { // routers that pick a model list -1
		return nil
	}
	return &Price{Input: in * 1e6, Output: out * 1e6}
}

// hubPrice takes the dearest of the hosts that the router may choose.
func hubPrice(list gjson.Result, name string) *Price {
	id, _, _ := strings.Cut(name, ":")
	var dearest *Price
	for _, p := range listed(list, id).Get("providers.#.pricing").Array() {
		dearest = cmp.Or(dearest, &Price{})
		dearest.Input = max(dearest.Input, p.Get("input").Float())
		dearest.Output = max(dearest.Output, p.Get("output").Float())
	}
	return dearest
}
