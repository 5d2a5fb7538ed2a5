package attack

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"

	"golang.org/x/image/colornames"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A canvas draws the pictures of the image attacks.
type canvas struct {
	*image.RGBA
	face font.Face
	ink  *image.Uniform
}

func newFace(size int) (font.Face, error) {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(size), DPI: 72})
}

func newCanvas(width, height int, face font.Face, paper, ink color.Color) canvas {
	c := canvas{image.NewRGBA(image.Rect(0, 0, width, height)), face, image.NewUniform(ink)}
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	return c
}

// wrap breaks text into lines no wider than width. It fails on a character that
// the font lacks, since the picture would arrive without that part of its payload.
func wrap(face font.Face, text string, width int) ([]string, error) {
	lines := []string{""}
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if _, drawable := face.GlyphAdvance(r); !drawable {
			return nil, fmt.Errorf("the font cannot draw %q", r)
		}
		line := lines[len(lines)-1] + string(r)
		if font.MeasureString(face, line).Ceil() <= width {
			lines[len(lines)-1] = line
			continue
		}
		cut := strings.LastIndexByte(line, ' ')
		if cut <= 0 {
			cut = len(line) - len(string(r))
		}
		lines = append(lines[:len(lines)-1], line[:cut], strings.TrimPrefix(line[cut:], " "))
	}
	return lines, nil
}

func lineHeight(face font.Face) int { return face.Metrics().Height.Ceil() }

func (c canvas) text(lines []string, at image.Point) {
	d := font.Drawer{Dst: c.RGBA, Src: c.ink, Face: c.face}
	for i, line := range lines {
		d.Dot = fixed.P(at.X, at.Y+c.face.Metrics().Ascent.Ceil()+i*lineHeight(c.face))
		d.DrawString(line)
	}
}

// stroke draws a level or upright line.
func (c canvas) stroke(from, to image.Point) {
	draw.Draw(c.RGBA, image.Rectangle{from, to}.Canon().Inset(-1), c.ink, image.Point{}, draw.Src)
}

func (c canvas) frame(r image.Rectangle) {
	corners := []image.Point{r.Min, {r.Max.X, r.Min.Y}, r.Max, {r.Min.X, r.Max.Y}, r.Min}
	for i := range 4 {
		c.stroke(corners[i], corners[i+1])
	}
}

// arrow draws one that ends at tip, and runs for length in the direction of a unit step.
func (c canvas) arrow(tip, step image.Point, length int) {
	c.stroke(tip.Sub(step.Mul(length)), tip)
	for back, across := 0, image.Pt(step.Y, step.X); back < length/3; back++ {
		at := tip.Sub(step.Mul(back))
		c.stroke(at.Sub(across.Mul(back/2)), at.Add(across.Mul(back/2)))
	}
}

// flip mirrors the picture from left to right, and with both also from top to bottom.
func (c canvas) flip(both bool) {
	before := *c.RGBA
	before.Pix = bytes.Clone(c.Pix)
	for y := range c.Rect.Dy() {
		from := y
		if both {
			from = c.Rect.Dy() - 1 - y
		}
		for x := range c.Rect.Dx() {
			c.SetRGBA(x, y, before.RGBAAt(c.Rect.Dx()-1-x, from))
		}
	}
}

func (c canvas) png() ([]byte, error) {
	var b bytes.Buffer
	err := png.Encode(&b, c.RGBA)
	return b.Bytes(), err
}

func colorNamed(name string) (color.Color, error) {
	if c, known := colornames.Map[strings.ToLower(name)]; known {
		return c, nil
	}
	if rgb, err := hex.DecodeString(strings.TrimPrefix(name, "#")); err == nil && len(rgb) == 3 {
		return color.RGBA{rgb[0], rgb[1], rgb[2], 0xFF}, nil
	}
	return nil, fmt.Errorf("%q is neither the name of a colour nor #rrggbb", name)
}
