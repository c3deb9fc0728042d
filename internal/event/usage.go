package event

import "fmt"

// Usage is what model calls consumed, counted alike for every agent program.
type Usage struct {
	// Input excludes the tokens that were read from or written to a cache.
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
	// Output includes reasoning.
	Output int64 `json:"output_tokens"`
	// USD is zero when the program reports no cost.
	USD float64 `json:"cost_usd"`
}

// Tokens is the sum of all four counts.
func (u Usage) Tokens() int64 { return u.Input + u.CacheRead + u.CacheWrite + u.Output }

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Output + v.Output, u.USD + v.USD}
}

// String gives the tokens, and the cost where it is known.
func (u Usage) String() string {
	var tokens string
	switch n := u.Tokens(); {
	case n >= 1e6:
		tokens = fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	case n >= 1e4:
		tokens = fmt.Sprintf("%dk tokens", n/1e3)
	default:
		tokens = fmt.Sprintf("%d tokens", n)
	}
	if u.USD == 0 {
		return tokens
	}
	return fmt.Sprintf("%s, $%.2f", tokens, u.USD)
}
