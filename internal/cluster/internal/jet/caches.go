package jet

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

// NATS reads a whole block for any message in it, and keeps that until the garbage collector has
// run three times: to find it unused, and then to empty the pool that takes it. Meanwhile it counts
// as live, which puts off the next collection. So fetching many small files from a server in this
// process would end with all the store in memory.
const (
	collections    = 3
	leastCacheRoom = 16 * blockBytes
)

// blockCaches bounds those blocks, by a share of what else the heap holds.
type blockCaches struct {
	mu   sync.Mutex
	rest uint64 // the heap without them, when that was last known
}

// makeRoom is called before a read that may load a block, and waits while any are freed.
func (c *blockCaches) makeRoom() {
	c.mu.Lock()
	defer c.mu.Unlock()
	heap := heapBytes()
	if c.rest = min(c.rest, heap); heap > c.rest+max(leastCacheRoom, c.rest/4) {
		for range collections {
			runtime.GC()
		}
		c.rest = heapBytes()
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
