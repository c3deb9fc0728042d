package web

import (
	"fmt"

	"lead/internal/run/state"
	"lead/internal/text"
)

// graph draws each milestone to the right of all that it depends on, and wraps
// like text. Lengths are in pixels.
type graph struct {
	Width, Height int
	box
	Nodes []node
	Edges []edge
}

// box is the size of a node and the room around it.
type box struct {
	W, H int
	// Compact nodes show only their id.
	Compact    bool
	gapX, gapY int
	perBand    int
}

type node struct {
	*state.Milestone
	Label string
	X, Y  int
	layer int
}

type edge struct {
	Path string
	// Met marks a dependency that has folded.
	Met bool
}

func newGraph(milestones []*state.Milestone) graph {
	const mostInFull = 24
	g := graph{box: box{W: 196, H: 58, gapX: 36, gapY: 20, perBand: 5}}
	if len(milestones) > mostInFull {
		g.box = box{W: 54, H: 26, Compact: true, gapX: 18, gapY: 14, perBand: 16}
	}
	top, placed := g.gapY/2+1, map[string]node{}
	layers := layered(milestones)
	for first := 0; first < len(layers); first += g.perBand {
		rows := 0
		for column, layer := range layers[first:min(first+g.perBand, len(layers))] {
			rows = max(rows, len(layer))
			for row, m := range layer {
				n := node{m, text.Line(m.Title, 24), g.gapX/2 + 1 + column*(g.W+g.gapX), top + row*(g.H+g.gapY), first + column}
				g.Nodes, placed[m.ID] = append(g.Nodes, n), n
				g.Width = max(g.Width, n.X+g.W+g.gapX/2+1)
			}
		}
		top += rows * (g.H + g.gapY)
	}
	g.Height = top - g.gapY/2
	for _, to := range g.Nodes {
		for _, id := range to.DependsOn {
			if from, ok := placed[id]; ok {
				g.Edges = append(g.Edges, edge{g.route(from, to), from.Phase() == state.Folded})
			}
		}
	}
	return g
}

// layered groups milestones by the longest chain of dependencies behind them.
func layered(milestones []*state.Milestone) (layers [][]*state.Milestone) {
	byID, depths := map[string]*state.Milestone{}, map[string]int{}
	for _, m := range milestones {
		byID[m.ID] = m
	}
	var depth func(m *state.Milestone) int
	depth = func(m *state.Milestone) int {
		if _, known := depths[m.ID]; !known {
			depths[m.ID] = 0
			for _, id := range m.DependsOn {
				if before := byID[id]; before != nil {
					depths[m.ID] = max(depths[m.ID], depth(before)+1)
				}
			}
		}
		return depths[m.ID]
	}
	for _, m := range milestones {
		d := depth(m)
		for len(layers) <= d {
			layers = append(layers, nil)
		}
		layers[d] = append(layers[d], m)
	}
	return layers
}

// route joins neighbours with a curve, and leads any other edge between the
// rows, so that it never seems to touch a node that it only passes.
func (b box) route(from, to node) string {
	x1, y1, x2, y2, half := from.X+b.W, from.Y+b.H/2, to.X, to.Y+b.H/2, b.gapX/2
	if to.layer == from.layer+1 && x2 > x1 {
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %dH%d", x1, y1, x1+half, y1, x1+half/2, y2, x2-6, y2, x2)
	}
	return fmt.Sprintf("M%d %dh%dV%dH%dV%dH%d", x1, y1, half, to.Y-b.gapY/2, x2-half, y2, x2)
}
