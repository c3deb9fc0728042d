package agent

import "net/http"

// Stop is why an agent's process ended.
type Stop string

const (
	// Finished says only that the agent ended its turn, not that it did the work.
	Finished Stop = "finished"
	// Crashed is any failure that has no other name here.
	Crashed Stop = "crashed"
	// TimedOut means that the agent used up its time.
	TimedOut Stop = "timed out"
	// Stalled means that the agent gave no sign of life while no tool ran.
	Stalled Stop = "stalled"
	// ContextFull means that a fresh agent has to carry on.
	ContextFull Stop = "context full"
	// RateLimited means that the account has to wait.
	RateLimited Stop = "rate limited"
	// Overloaded means that the provider is busy, broken or out of reach.
	Overloaded Stop = "overloaded"
	// LoggedOut means that the provider refuses the account: its login or its credit.
	LoggedOut Stop = "logged out"
	// OverBudget means that the agent spent Task.BudgetUSD.
	OverBudget Stop = "over budget"
	// Interrupted means that the caller's context ended.
	Interrupted Stop = "interrupted"
)

// StopFor names what a provider's HTTP status means for an agent.
func StopFor(status int) Stop {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return LoggedOut
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status == http.StatusRequestEntityTooLarge:
		return ContextFull
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return Overloaded
	default:
		return Crashed
	}
}
