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

	job      job
	parts    int32
	taken    atomic.Int32
	finished atomic.Uint64 // a bit for each part
	done     errands
}

type job interface{ do(h *hand, part int) }

// A hand is one goroutine's scratch memory.
type hand struct {
	builder builder
	rng     random
	items   []item
	due     []dueLeaf
	ends    []int32
	fetched int32  // only keeps the compiler from dropping reads
	help    func() // kept, so that starting allocates nothing
}

// run returns when every part of a job is done.
func (c *crew) run(j job, parts, visits int) {
	c.start(j, parts, visits)
	c.finish()
}

// start sets helpers to a job of about so many visits, once any earlier one is done.
func (c *crew) start(j job, parts, visits int) {
	c.finish()
	c.job, c.parts = j, int32(parts)
	c.taken.Store(0)
	c.finished.Store(0)
	for i := range hands(visits) - 1 {
		if i == len(c.helpers) {
			h := new(hand)
			h.help = func() { defer c.done.finish(); c.work(h) }
			c.helpers = append(c.helpers, h)
		}
		c.done.start(c.helpers[i].help)
	}
}

func hands(visits int) int {
	return clamp(visits/leastVisits, 1, min(runtime.GOMAXPROCS(0), mostHands))
}

// await returns when one of the first 64 parts is done. The caller takes parts
// meanwhile, and all of them if the other cores are busy.
func (c *crew) await(part int) {
	for c.job != nil && c.finished.Load()>>part&1 == 0 {
		if !c.takePart(&c.own) {
			c.finish()
		}
	}
}

// finish awaits every part.
func (c *crew) finish() {
	if c.job != nil {
		c.work(&c.own)
		c.done.wait()
		c.job = nil
	}
}

func (c *crew) work(h *hand) {
	for c.takePart(h) {
	}
}

func (c *crew) takePart(h *hand) bool {
	part := c.taken.Add(1) - 1
	if part >= c.parts {
		return false
	}
	c.job.do(h, int(part))
	c.finished.Or(1 << part)
	return true
}
