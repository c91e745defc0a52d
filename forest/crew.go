package forest

import (
	"runtime"
	"sync/atomic"
)

const (
	mostHands   = 4   // a round has no work for more
	leastVisits = 160 // of a row to a tree, for a hand to be worth waking
)

// A crew shares out the parts of a job among the cores. Which hand takes a part must
// not affect the result.
type crew struct {
	own     hand // the caller's
	helpers []*hand

	job   job
	parts int32
	taken atomic.Int32
	done  errands
}

type job interface{ do(h *hand, part int) }

// A hand is one goroutine's scratch memory.
type hand struct {
	builder builder
	rng     random
	items   []item
	due     []dueLeaf
	ends    []int32
	scout   scout
	tour    tour
	fetched int32  // only keeps the compiler from dropping reads
	help    func() // kept, so that starting allocates nothing
}

// run returns when every part is done, which takes about so many visits. The caller
// takes parts too, and all of them if the other cores are busy.
func (c *crew) run(j job, parts, visits int) {
	c.job, c.parts = j, int32(parts)
	c.taken.Store(0)
	for i := range min(runtime.GOMAXPROCS(0), mostHands, visits/leastVisits) - 1 {
		if i == len(c.helpers) {
			h := new(hand)
			h.help = func() { defer c.done.finish(); c.work(h) }
			c.helpers = append(c.helpers, h)
		}
		c.done.start(c.helpers[i].help)
	}
	c.work(&c.own)
	c.done.wait()
	c.job = nil
}

func (c *crew) work(h *hand) {
	for part := c.taken.Add(1); part <= c.parts; part = c.taken.Add(1) {
		c.job.do(h, int(part-1))
	}
}
