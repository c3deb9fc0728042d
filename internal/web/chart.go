package web

import (
	"fmt"
	"math"
	"slices"

	"lead/internal/event"
	"lead/internal/run/state"
)

const plotHeight = 120

// The series of a chart, which are also the classes that colour them.
const (
	authorSeries = "author"
	peerSeries   = "peer"
	otherSeries  = "other"
)

func seriesOf(role event.Role) string {
	switch role {
	case event.Author:
		return authorSeries
	case event.Peer:
		return peerSeries
	default:
		return otherSeries
	}
}

// chart has a bar for each milestone. X is in percent, and Y in pixels from the top.
type chart struct {
	Title, Caption string
	Grid, Labels   []tick
	Bars           []bar
	Series         []string
}

type bar struct {
	Series, Title       string
	X, Y, Width, Height float64
}

// measure is what a chart shows of each agent.
type measure struct {
	of     func(*state.Call) float64
	format func(float64) string
	// stacked adds agents up. Otherwise the largest of a series stands for it.
	stacked bool
}

// newCharts draws the best that the agent program reported.
func newCharts(st loadedRun) []chart {
	if len(st.Calls) == 0 {
		return nil
	}
	peaks, window := map[string]int64{}, int64(0)
	for _, e := range st.current() {
		switch body := e.Body.(type) {
		case event.AgentWorked:
			peaks[body.Call], window = max(peaks[body.Call], body.Context), max(window, body.Window)
		case event.AgentFinished:
			peaks[body.Call], window = max(peaks[body.Call], body.Context), max(window, body.Window)
		}
	}
	inTokens := func(n float64) string { return tokens(int64(n)) }
	context := plot(st, measure{of: func(c *state.Call) float64 { return float64(peaks[c.Call]) }, format: inTokens})
	context.Title, context.Caption = "Context per milestone", "The most tokens that one agent held"
	if window > 0 {
		context.Caption += ", in a window of " + tokens(window)
	}
	if len(context.Bars) == 0 {
		context = plot(st, measure{of: func(c *state.Call) float64 { return float64(c.PromptBytes) }, format: inTokens})
		context.Title, context.Caption = "Context per milestone", "Bytes of the largest prompt; the agent reports no context"
	}
	cost := plot(st, measure{func(c *state.Call) float64 { return c.Usage.USD }, func(usd float64) string { return fmt.Sprintf("$%.2f", usd) }, true})
	cost.Title, cost.Caption = "Cost per milestone", "All attempts, as the agent reports them"
	if len(cost.Bars) == 0 {
		cost = plot(st, measure{func(c *state.Call) float64 { return float64(c.Usage.Tokens()) }, inTokens, true})
		cost.Title, cost.Caption = "Cost per milestone", "Tokens of all attempts; the agent reports no price"
	}
	return []chart{context, cost}
}

// group is the agents of one milestone, by series.
type group struct {
	label  string
	values map[string]float64
}

func (m measure) groups(st loadedRun) (groups []group, top float64) {
	index := map[string]int{}
	for i, milestone := range st.Milestones {
		groups, index[milestone.ID] = append(groups, group{milestone.ID, map[string]float64{}}), i
	}
	rest := group{"rest", map[string]float64{}}
	for _, call := range st.Calls {
		values, series := rest.values, seriesOf(call.Role)
		if i, ok := index[call.Milestone]; ok {
			values = groups[i].values
		}
		if m.stacked {
			values[series] += m.of(call)
			top = max(top, values[authorSeries]+values[peerSeries]+values[otherSeries])
		} else {
			values[series] = max(values[series], m.of(call))
			top = max(top, values[series])
		}
	}
	if len(rest.values) > 0 {
		groups = append(groups, rest)
	}
	return groups, top
}

func plot(st loadedRun, m measure) (c chart) {
	groups, top := m.groups(st)
	if top == 0 {
		return c
	}
	step := gridStep(top)
	lines := math.Ceil(top / step)
	for line := range int(lines) + 1 {
		c.Grid = append(c.Grid, tick{round(plotHeight * (1 - float64(line)/lines)), m.format(float64(line) * step)})
	}
	for _, series := range []string{authorSeries, peerSeries, otherSeries} {
		if slices.ContainsFunc(groups, func(g group) bool { return g.values[series] > 0 }) {
			c.Series = append(c.Series, series)
		}
	}
	const mostLabels, widestBar = 10, 9
	slot := 100 / float64(len(groups))
	width := min(0.72*slot, widestBar)
	for i, g := range groups {
		middle := slot * (float64(i) + 0.5)
		if i%((len(groups)+mostLabels-1)/mostLabels) == 0 {
			c.Labels = append(c.Labels, tick{round(middle), g.label})
		}
		c.Bars = append(c.Bars, m.bars(g, c.Series, middle-width/2, width, plotHeight/(lines*step))...)
	}
	return c
}

// bars stacks a group's series from x on, or sets them side by side.
func (m measure) bars(g group, series []string, x, width, scale float64) (bars []bar) {
	series = slices.DeleteFunc(slices.Clone(series), func(name string) bool { return g.values[name] == 0 })
	if !m.stacked {
		width /= float64(len(series))
	}
	floor := float64(plotHeight)
	for _, name := range series {
		height := scale * g.values[name]
		bars = append(bars, bar{name, g.label + " " + name + ": " + m.format(g.values[name]), round(x), round(floor - height), round(width), round(height)})
		if m.stacked {
			floor -= height
		} else {
			x += width
		}
	}
	return bars
}

// gridStep returns 1, 2 or 5 times a power of ten that reaches top in at most four steps.
func gridStep(top float64) float64 {
	const cent = 0.01
	power := math.Pow(10, math.Floor(math.Log10(top/4)))
	for _, factor := range []float64{1, 2, 5} {
		if 4*factor*power >= top {
			return max(cent, factor*power)
		}
	}
	return max(cent, 10*power)
}
