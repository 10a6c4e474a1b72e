package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

type point struct{ x, y float64 }

// A chart has axes that start at zero.
type chart struct {
	title, x, y string
	points      []point
	joined      bool
}

const (
	chartWidth, chartHeight = 320, 250
	left, right, top, foot  = 58, 298, 36, 200
	ink                     = "#0b62a4"
)

// plot draws charts side by side, as SVG.
func plot(charts ...chart) []byte {
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="11" fill="#333" text-anchor="middle">`+"\n",
		chartWidth*len(charts), chartHeight)
	svg = append(svg, `<rect width="100%" height="100%" fill="white"/>`+"\n"...)
	for i, c := range charts {
		svg = fmt.Appendf(svg, "<g transform=\"translate(%d)\">\n%s\n</g>\n", i*chartWidth, strings.Join(c.elements(), "\n"))
	}
	return append(svg, "</svg>\n"...)
}

func (c chart) elements() (elements []string) {
	add := func(format string, values ...any) { elements = append(elements, fmt.Sprintf(format, values...)) }
	var most point
	for _, p := range c.points {
		most = point{max(most.x, p.x), max(most.y, p.y)}
	}
	xs, ys := ticks(most.x), ticks(most.y)
	place := func(p point) point {
		return point{left + (right-left)*p.x/xs[len(xs)-1], foot - (foot-top)*p.y/ys[len(ys)-1]}
	}

	add(`<text x="%d" y="18" font-size="12" font-weight="bold">%s</text>`, chartWidth/2, html.EscapeString(c.title))
	add(`<text x="%d" y="%d">%s</text>`, (left+right)/2, foot+36, html.EscapeString(c.x))
	add(`<text transform="translate(16 %d) rotate(-90)">%s</text>`, (top+foot)/2, html.EscapeString(c.y))
	for _, x := range xs {
		add(`<text x="%.1f" y="%d">%s</text>`, place(point{x: x}).x, foot+17, quantity(x, ""))
	}
	for _, y := range ys {
		at := place(point{y: y}).y
		add(`<path d="M%d %.1fH%d" stroke="#ddd"/><text x="%d" y="%.1f" text-anchor="end">%s</text>`, left, at, right, left-6, at+4, quantity(y, ""))
	}
	var corners []string
	for _, p := range c.points {
		p = place(p)
		corners = append(corners, fmt.Sprintf("%.1f,%.1f", p.x, p.y))
		add(`<circle cx="%.1f" cy="%.1f" r="2.5" fill="%s"/>`, p.x, p.y, ink)
	}
	if c.joined {
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="1.5"/>`, strings.Join(corners, " "), ink)
	}
	return elements
}

// ticks returns at most six round numbers, from zero to no less than most.
func ticks(most float64) []float64 {
	if most <= 0 {
		most = 1
	}
	power := math.Pow(10, math.Floor(math.Log10(most/5)))
	var step float64
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * power; 5*step >= most {
			break
		}
	}
	values := []float64{0}
	for values[len(values)-1] < most {
		values = append(values, float64(len(values))*step)
	}
	return values
}
