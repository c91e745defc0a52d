//go:build !(amd64 || arm64) || purego

package linalg

func multiplyStrip(s *strip)                       { multiplyStripGo(s) }
func substitute(s *substitution)                   { substituteGo(s) }
func transpose(dst, src Matrix)                    { transposeGo(dst, src) }
func dot(a, b []float64) float64                   { return dotGo(a, b) }
func axpy(y []float64, alpha float64, x []float64) { axpyGo(y, alpha, x) }
func exp(dst, src []float64)                       { expGo(dst, src) }
func decay(d *Decay, x []float64)                  { decayGo(d, x) }

func addGaps(y []float64, from float64, x []float64) { addGapsGo(y, from, x) }

func dotRows(y []float64, alpha float64, a Matrix, x []float64)  { dotRowsGo(y, alpha, a, x) }
func axpyRows(y []float64, alpha float64, a Matrix, x []float64) { axpyRowsGo(y, alpha, a, x) }
