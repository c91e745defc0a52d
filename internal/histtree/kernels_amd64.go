//go:build !purego

package histtree

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../tools ./trees -family histogram -out ../internal/histtree/histogram_amd64.s

const lanes = 8 // rows in a vector

var useAVX2 = cpu.X86.HasAVX2

func (h *histogram) scan(used int, left, all Total, l2 float64) (last int, bestLeft Total, score float64) {
	if !useAVX2 || used == 0 {
		return h.scanGo(used, left, all, l2)
	}
	return scanAVX2(&h[0], used, left, all, l2)
}

func subtract(from, less []histogram) {
	if !useAVX2 {
		subtractGo(from, less)
		return
	}
	subtractAVX2(&from[0][0], &less[:len(from)][0][0], len(from)*Bins)
}

// The assembly does not check that each row has a cell.
func divide(rows, spare []int32, cells []uint8, offset uint8, right uint64) (lefts int) {
	done := len(rows) / lanes * lanes * bit(useAVX2)
	if done > 0 {
		lefts = divideAVX2(&rows[0], &spare[:done][0], done, &cells[0], offset, uint32(right), uint32(right>>32))
	}
	return lefts + divideGo(rows[lefts:], spare[done-lefts:], rows[done:], cells, offset, right)
}

//go:noescape
func scanAVX2(sums *Total, n int, left, all Total, l2 float64) (last int, bestLeft Total, score float64)

//go:noescape
func subtractAVX2(from, less *Total, n int)

//go:noescape
func divideAVX2(rows, spare *int32, n int, cells *uint8, offset uint8, low, high uint32) (lefts int)
