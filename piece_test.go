package accrete_test

import (
	"bytes"
	"fmt"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

func TestPiecesRepeatAnInputExactly(t *testing.T) {
	rows := func(from, to int) []string {
		return rig.Series(to-from, func(i int) string { return fmt.Sprintf("%d.5|%d", from+i, (from+i)%3) })
	}
	table := func(lines ...string) *accrete.Table { return rig.Parse(append([]string{"x|y"}, lines...)...) }
	// It begins with the rows that were learned, and later repeats some of its own.
	input := table(append(rows(0, 150), rows(100, 150)...)...)
	whole := rig.New(t, accrete.Spec{Batch: 16}, table(rows(0, 40)...))
	pieced := whole.Reloaded()

	var tables []*accrete.Table
	var pieces []*accrete.Piece
	whole.MustLearnFrom(accrete.LearnOptions{OnPiece: func(table *accrete.Table, piece *accrete.Piece) error {
		tables, pieces = append(tables, table), append(pieces, piece)
		return nil
	}}, rig.Cut(input, 50))
	pieces[len(pieces)-1].Last = true
	var progress accrete.Progress
	for i, table := range tables {
		rig.Must(t, pieced.LearnWith(table, accrete.TableOptions{Piece: pieces[i], Progress: &progress}))
	}
	rig.Want(t, "learned and skipped", [2]int64{progress.Rows, progress.Skipped}, [2]int64{160, 40})
	rig.Want(t, "the same file", bytes.Equal(pieced.Bytes(), whole.Bytes()), true)
	rig.WantError(t, pieced.LearnWith(input, accrete.TableOptions{Piece: pieces[0]}), "not for these rows")
}
