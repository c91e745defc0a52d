package linalg

import "sync"

// workspace is the scratch memory of one goroutine. It is large enough for the
// allocator to start it on a page, so each array starts on a cache line.
type workspace struct {
	b     [blockDepth * blockCols]float64
	a     [blockRows * packedStride]float64
	sides [solveLeaf * sideCount]float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() { workspaces.Put(w) }
