package forest

// A memo is a poll packed for a label that comes late: the spread, a base that
// keeps numeric votes precise as float32, and then the ballot.
const memoHeader = 2

func (p *poll) appendMemo(memo []float32, numeric bool) []float32 {
	var base float32
	if numeric {
		base = float32(clamp(p.votes.cells[0], -largestValue, largestValue))
	}
	memo = append(memo, float32(p.spread), base)
	for _, v := range p.votes.cells {
		memo = append(memo, float32(v-float64(base)))
	}
	return memo
}

// recall replaces the poll's votes with those of a memo, if there is a usable one.
// Classes that have come since got no votes.
func (p *poll) recall(memo []float32, numeric bool) bool {
	rows := p.votes.len()
	outputs := (len(memo) - memoHeader) / rows
	if outputs < 1 || outputs > p.votes.outputs || len(memo) != memoHeader+rows*outputs {
		return false
	}
	low, high := 0.0, 1.0
	if numeric {
		low, high = -largestValue, largestValue
	}
	p.spread = float64(memo[0])
	clear(p.votes.cells)
	for i := range rows {
		row := p.votes.row(i)
		for c, v := range memo[memoHeader+i*outputs:][:outputs] {
			row[c] = clamp(float64(memo[1])+float64(v), low, high)
		}
	}
	return true
}
