package forest

// A layout is the cohorts of a preset. A model keeps its own, so that presets can change.
type layout struct {
	recent    int // rows in the ring
	shiftRows int // between tests for a shift
	windows   []plan
	lifetime  plan
	setting   plan // none if it has no trees
}

// A plan fixes the size and habits of a cohort.
type plan struct {
	trees    int
	rows     int     // the most that its trees are built from
	patience float64 // ρ: every tree is rebuilt once in this many times its rows
	deepens  bool

	// Trees that deepen learn in rounds once they have this many rows, unless it is 0.
	largeRows int

	// Trees from few rows vary most and cost least, so a cohort may start with extra
	// ones, which it sheds by the time it has learned youthRows.
	extra int
}

const youthRows = 1024

// young returns the trees planned after so many rows.
func (p *plan) young(rows int64) int {
	return p.trees + int(int64(p.extra)*max(youthRows-rows, 0)/youthRows)
}

func defaultLayout() layout {
	return layout{
		recent: 4096, shiftRows: 2048,
		windows: []plan{
			{trees: 6, rows: 64, patience: 2},
			{trees: 6, rows: 256, patience: 2, deepens: true},
			{trees: 6, rows: 1024, patience: 2},
		},
		lifetime: plan{trees: 24, rows: 16384, patience: 2, deepens: true, largeRows: 4096, extra: 56},
		setting:  plan{trees: 8, rows: 8192, patience: 1.5, deepens: true, largeRows: 4096},
	}
}

func fastLayout() layout {
	return layout{
		recent: 1024, shiftRows: 16384,
		windows:  []plan{{trees: 3, rows: 256, patience: 4}},
		lifetime: plan{trees: 4, rows: 8192, patience: 4, deepens: true},
	}
}

func gateLayout() layout {
	small := fastLayout()
	small.windows = []plan{{trees: 4, rows: 256, patience: 3}}
	small.lifetime = plan{trees: 6, rows: 4096, patience: 1.5, deepens: true}
	return small
}
