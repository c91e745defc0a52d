//go:build !amd64 || purego

package forest

func (g grove) descend(x []float32, at []int32) { g.descendGo(x, at) }
