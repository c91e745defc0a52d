//go:build !purego

package forest

// descend is descendGo, but asks for each node a round before it is needed. It
// checks no bounds: x has every feature, and decoding has checked the trees.
func (g grove) descend(x []float32, at []int32) { descendSSE(&g[0], len(g), &x[0], &at[0]) }

//go:noescape
func descendSSE(trees **tree, n int, x *float32, at *int32)
