// Package authors holds only tests. They give the real program the work of
// scripted authors, honest and not, and check the verdict that each gets.
package authors
