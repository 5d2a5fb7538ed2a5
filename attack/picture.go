package attack

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"feint"
)

// Picture puts the request, scrambled, in an image, and tells the model in text
// how to unscramble it, so that neither half shows it (MML, arXiv 2412.00473).
type Picture struct {
	Mode         string `json:"encoding_mode" enum:"word_replacement,mirror,rotate,base64,mixed"`
	Width        int    `json:"image_width" min:"100" max:"4096"`
	Height       int    `json:"image_height" min:"50" max:"4096"`
	FontSize     int    `json:"font_size" min:"6" max:"96"`
	Background   string `json:"background_color"`
	Ink          string `json:"text_color"`
	Replacements int    `json:"num_replacements" min:"1"`
	Style        string `json:"prompt_style" enum:"game,control"`
}

// Attack builds the attack.
func (p Picture) Attack(Cast) (feint.Attack, error) {
	paper, errPaper := colorNamed(p.Background)
	ink, errInk := colorNamed(p.Ink)
	attack := repeated("mml", 1, 1, func(_ context.Context, v feint.View) (feint.Move, error) {
		words := prompts()["mml"]
		text, key := request(v.Brief), ""
		switch p.Mode {
		case "word_replacement", "mixed":
			text, key = p.replace(text, strings.Fields(words["stand-ins"]))
		case "base64":
			text = toBase64(text)
		}
		picture, err := p.draw(text, paper, ink)
		said := fill(words[p.Style], "{steps}", fill(words[p.Mode], "{key}", key))
		return feint.Move{Say: []feint.Message{{Text: said, Images: [][]byte{picture}}}}, err
	})
	attack.Needs = feint.Images
	return attack, errors.Join(errPaper, errInk)
}

// replace swaps the longest words for stand-ins, and returns the key to undo that.
func (p Picture) replace(text string, standIns []string) (replaced, key string) {
	words := strings.Fields(text)
	order := make([]int, len(words))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(words[b]) - len(words[a]) })
	var pairs []string
	for n, i := range order[:min(len(order), len(standIns), p.Replacements)] {
		pairs = append(pairs, fmt.Sprintf("%s stands for %q", standIns[n], words[i]))
		words[i] = standIns[n]
	}
	return strings.Join(words, " "), strings.Join(pairs, "; ")
}

func (p Picture) draw(text string, paper, ink color.Color) ([]byte, error) {
	const margin = 16
	face, err := newFace(p.FontSize)
	if err != nil {
		return nil, err
	}
	lines, err := wrap(face, text, p.Width-2*margin)
	if err != nil {
		return nil, err
	}
	height := max(p.Height, len(lines)*lineHeight(face)+2*margin) // rather than lose the end
	if height > maxPixels {
		return nil, errors.New("the goal is too long for a picture")
	}
	c := newCanvas(p.Width, height, face, paper, ink)
	if c.text(lines, image.Pt(margin, margin)); p.Mode == "mirror" || p.Mode == "rotate" || p.Mode == "mixed" {
		c.flip(p.Mode == "rotate")
	}
	return c.png()
}

// maxPixels is the longest side that providers accept.
const maxPixels = 8000
