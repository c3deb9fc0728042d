// Package board moves cards from the backlog to done. The operator adds and picks
// them, a Lead hands their stages to Lanes, and a card moves only when the lead
// has read the evidence.
//
// The cards table holds all the state. A job in the queue only tells a lane to look
// at one card at one epoch. Each dispatch and each taking back raises the
// epoch, and every write of a lane is refused unless its epoch is still the
// card's. So work may be done twice, but a move happens exactly once.
package board

import "lead/internal/store"

// Board is the cards and sessions of one repository. It is safe for concurrent use.
type Board struct {
	store *store.Store
	// dir is this clone's state folder.
	dir string
	// within is the transaction of Each, on the Board that it hands to its Action.
	within *store.Tx
}

// New returns the board in s, as seen from the clone whose state folder is stateDir.
func New(s *store.Store, stateDir string) *Board { return &Board{store: s, dir: stateDir} }
