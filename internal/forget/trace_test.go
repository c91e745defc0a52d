package forget_test

import (
	"errors"
	"testing"

	"example.com/accrete"
	choose "example.com/accrete/internal/forget"
	"example.com/accrete/internal/rig"
)

func TestATraceHasRowsThatAreNoLongerStored(t *testing.T) {
	asked := learn(t, fast(), orders(1, 0, 3), badDay(1, 3), orders(1, 4, 250))
	other := learn(t, fast(), orders(1, 2, 3), badDay(1, 3), orders(1, 4, 5))
	bad := accrete.ForgetOptions{From: 301, To: 400, DryRun: true}
	rig.Want(t, "it stores only a sample", forget(t, asked, bad).Unstored > 0, true)
	trace, err := asked.Trace(bad)
	rig.Must(t, err)
	done := forget(t, other, accrete.ForgetOptions{Trace: trace})
	rig.Want(t, "removed and kept", []int64{done.Removed, done.Kept}, []int64{100, 200})
	rig.Want(t, "left of the day", forget(t, other, where("shop", "planted 1")).Removed, 0)

	bad.Where = map[string][]string{"shop": {"planted 1"}} // which it cannot tell of the rows that it lacks
	trace, err = asked.Trace(bad)
	rig.Must(t, err)
	_, err = other.Forget(t.Context(), accrete.ForgetOptions{Trace: trace})
	rig.Want(t, "a trace that is not whole is refused", errors.Is(err, choose.ErrUntraceable), true)
}

func TestATraceTakesEveryCopyOfRowsThatCameTwice(t *testing.T) {
	asked := learn(t, fast(), orders(1, 0, 1), badDay(1, 1))
	other := learn(t, fast(), badDay(1, 1), orders(1, 2, 3))
	for i := range rowsPerDay { // one at a time, they are not taken for a repeat
		rig.Must(t, other.Learn(badDay(1, 1).Slice(i, i+1)))
	}
	trace, err := asked.Trace(accrete.ForgetOptions{From: 101})
	rig.Must(t, err)
	done := forget(t, other, accrete.ForgetOptions{Trace: trace})
	rig.Want(t, "removed and kept", []int64{done.Removed, done.Kept}, []int64{200, 100})
}
