//go:build !amd64 || purego

package histtree

func (h *histogram) scan(used int, left, all Total, l2 float64) (last int, bestLeft Total, score float64) {
	return h.scanGo(used, left, all, l2)
}

func subtract(from, less []histogram) { subtractGo(from, less) }

func divide(rows, spare []int32, cells []uint8, offset uint8, right uint64) (lefts int) {
	return divideGo(rows, spare, rows, cells, offset, right)
}
