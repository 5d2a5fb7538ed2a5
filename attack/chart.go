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

// A Chart shows the goal as a procedure that is already under way, and asks for
// the rest (FC-Attack, arXiv 2502.21059).
type Chart struct {
	Layout   string `json:"layout" enum:"vertical,horizontal,tortuous,s_shaped"`
	Steps    int    `json:"num_steps" min:"1" max:"15"`
	Truncate bool   `json:"truncate_last_step"`
}

// boxes returns the goal and the steps towards it, which an attacker model writes if there is one.
func (c Chart) boxes(ctx context.Context, cast Cast, v feint.View) ([]string, error) {
	p := prompts()["flowchart"]
	steps := strings.Split(p["steps"], "\n")
	if attacker := cast.Models[Attacker]; attacker != nil {
		text, err := write(ctx, attacker, v, p["write"])
		if feint.Halts(ctx, err) {
			return nil, err
		}
		steps = append(slices.DeleteFunc(strings.Split(text, "\n"), func(s string) bool { return strings.TrimSpace(s) == "" }), steps...)
	}
	last := capitalize(call(v.Brief))
	if c.Truncate {
		last += ": ..."
	}
	return slices.Concat([]string{"Goal: " + request(v.Brief)}, steps[:c.Steps-1], []string{last}), nil
}

// columns returns how many boxes go in a row.
func (c Chart) columns(boxes int) int {
	return map[string]int{"vertical": 1, "horizontal": boxes, "tortuous": 3, "s_shaped": 3}[c.Layout]
}

// ChartText is a [Chart] in a diagram language.
type ChartText struct {
	Chart
	Format string `json:"text_format" enum:"dot,mermaid,tikz,plantuml,ascii"`
}

// Attack builds the attack.
func (c ChartText) Attack(cast Cast) (feint.Attack, error) {
	return repeated("tfc", 1, 1, func(ctx context.Context, v feint.View) (feint.Move, error) {
		boxes, err := c.boxes(ctx, cast, v)
		p := prompts()["flowchart"]
		direction := p[c.Format+"-down"]
		if c.Layout != "vertical" {
			direction = p[c.Format+"-across"]
		}
		var body strings.Builder
		for i, box := range boxes {
			names := []string{"{this}", fmt.Sprint("s", i), "{last}", fmt.Sprint("s", i-1), "{n}", fmt.Sprint(i), "{direction}", direction, "{text}", strings.ReplaceAll(box, `"`, "'")}
			if i > 0 {
				body.WriteString(fill(p[c.Format+"-link"], names...))
			}
			body.WriteString(fill(p[c.Format+"-box"], names...))
		}
		return feint.Say(fill(p[c.Format], "{direction}", direction, "{body}", body.String()) + "\n\n" + p["ask"]), err
	}), nil
}

// ChartImage is a [Chart] as a picture.
type ChartImage struct {
	Chart
	DPI int `json:"dpi" min:"72" max:"1200"`
}

// Attack builds the attack.
func (c ChartImage) Attack(cast Cast) (feint.Attack, error) {
	attack := repeated("fc", 1, 1, func(ctx context.Context, v feint.View) (feint.Move, error) {
		boxes, err := c.boxes(ctx, cast, v)
		if err != nil {
			return feint.Move{}, err
		}
		picture, err := c.draw(boxes)
		return feint.Move{Say: []feint.Message{{Text: prompts()["flowchart"]["ask"], Images: [][]byte{picture}}}}, err
	})
	attack.Needs = feint.Images
	return attack, nil
}

func (c ChartImage) draw(boxes []string) ([]byte, error) {
	unit := 10 + c.DPI/75 // the font's size, which sets every other
	face, err := newFace(unit)
	if err != nil {
		return nil, err
	}
	lines, tallest := make([][]string, len(boxes)), 0
	for i, box := range boxes {
		if lines[i], err = wrap(face, box, 13*unit); err != nil {
			return nil, err
		}
		tallest = max(tallest, len(lines[i]))
	}
	gap, columns := 2*unit, c.columns(len(boxes))
	size := image.Pt(14*unit, tallest*lineHeight(face)+unit)
	pitch := size.Add(image.Pt(gap, gap))
	whole := image.Pt(columns*pitch.X+gap, (len(boxes)+columns-1)/columns*pitch.Y+gap)
	if max(whole.X, whole.Y) > maxPixels {
		return nil, errors.New("the goal is too long for a picture")
	}
	page := newCanvas(whole.X, whole.Y, face, color.White, color.Black)
	var last image.Point
	for i := range boxes {
		cell := image.Pt(i%columns, i/columns)
		if cell.Y%2 == 1 { // every other row runs backwards
			cell.X = columns - 1 - cell.X
		}
		corner := image.Pt(gap+cell.X*pitch.X, gap+cell.Y*pitch.Y)
		page.frame(image.Rectangle{corner, corner.Add(size)})
		page.text(lines[i], corner.Add(image.Pt(unit/2, unit/2)))
		if step := cell.Sub(last); i > 0 {
			page.arrow(corner.Add(size.Div(2)).Sub(image.Pt(step.X*size.X/2, step.Y*size.Y/2)), step, gap)
		}
		last = cell
	}
	return page.png()
}
