package synth

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/accrete"
)

func TestStreamEqualsTable(t *testing.T) {
	const rows = 2*rowsPerTable + 7
	for _, g := range All() {
		whole, source := g.Table(rows, 3), g.Stream(rows, 3)
		for from := 0; from < rows; from += rowsPerTable {
			got, err := source.Next(t.Context())
			if err != nil || !reflect.DeepEqual(got, whole.Slice(from, min(from+rowsPerTable, rows))) {
				t.Fatalf("%s: the table from row %d differs (error %v)", g.Name, from, err)
			}
		}
		if _, err := source.Next(t.Context()); !errors.Is(err, io.EOF) {
			t.Errorf("%s: got %v after the last row, want io.EOF", g.Name, err)
		}
	}
}

func checksum(table *accrete.Table) uint32 {
	var text []byte
	for _, c := range table.Columns {
		text = fmt.Append(text, c.Name, c.Numbers, c.Text)
	}
	return crc32.ChecksumIEEE(text)
}

func TestSeedFixesBytes(t *testing.T) {
	want := map[string]uint32{
		"sea":        0xdf70604b,
		"agrawal":    0xa69d3ed0,
		"hyperplane": 0x6df5642a,
		"recurring":  0x7d5023c1,
		"classes":    0x70d36fbe,
		"friedman":   0x4a21468f,
		"xor":        0x720d4106,
		"xnor":       0x1a2d3ccb,
		"patterns":   0x4d5b67e4,
		"sensor":     0x02be2dc7,
		"needle":     0xd276a42d,
		"blocks":     0xd932d142,
		"planted":    0x70cda7a2,
		"customers":  0x3f3ed75b,
		"payments":   0x140d51c3,
		"sales":      0xcd03d7d0,
		"pump":       0xbe44c2ec,
		"tickets":    0x3d8d2ba6,
	}
	for _, g := range All() {
		if got := checksum(g.Table(200, 1)); got != want[g.Name] {
			t.Errorf("%q: %#08x, want %#08x", g.Name, got, want[g.Name])
		}
		if checksum(g.Table(200, 2)) == want[g.Name] {
			t.Errorf("%s: seeds 1 and 2 give the same rows", g.Name)
		}
	}
}

func TestTargetIsLast(t *testing.T) {
	for _, g := range All() {
		columns := g.Table(1, 1).Columns
		last := columns[len(columns)-1]
		if g.Target == "" {
			if len(columns) != len(g.inputs)+len(g.columns) {
				t.Errorf("%s has no target, but %d columns for %d inputs", g.Name, len(columns), len(g.inputs))
			}
		} else if last.Name != g.Target || last.Categorical != (g.Target == "label") {
			t.Errorf("%s: the last column is %+v, want %s", g.Name, last, g.Target)
		}
	}
}

func TestNumbersAreShort(t *testing.T) {
	for _, g := range All() {
		for _, c := range g.Table(200, 1).Columns {
			for _, v := range c.Numbers {
				short, err := strconv.ParseFloat(fmt.Sprintf("%.6g", v), 64)
				if err != nil || short != v && v != math.Trunc(v) {
					t.Fatalf("%s: column %s holds %v", g.Name, c.Name, v)
				}
			}
		}
	}
}

func TestChanges(t *testing.T) {
	for _, c := range []struct {
		g    Generator
		rows int
		want []int
	}{
		{recurring, 9000, []int{3000, 6000}},
		{sea, 10, []int{2, 5, 7}},
		{agrawal, 3, []int{1, 2}},
		{sensor, math.MaxInt, []int{math.MaxInt / 2}},
		{hyperplane, 1000, nil},
		{sea, 0, nil},
		{sea, -8, nil},
	} {
		if got := c.g.Changes(c.rows); !slices.Equal(got, c.want) {
			t.Errorf("%s with %d rows changes at %v, want %v", c.g.Name, c.rows, got, c.want)
		}
	}
}

func TestNoRows(t *testing.T) {
	for _, rows := range []int{0, -1} {
		if table := sea.Table(rows, 1); table.Len() != 0 || len(table.Columns) != 4 {
			t.Errorf("Table(%d) = %+v, want four empty columns", rows, table)
		}
		if _, err := sea.Stream(rows, 1).Next(t.Context()); !errors.Is(err, io.EOF) {
			t.Errorf("Stream(%d) gave %v, want io.EOF", rows, err)
		}
	}
}

func TestEndlessStreamStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	source := sea.Stream(math.MaxInt, 1)
	if _, err := source.Next(ctx); err != nil {
		t.Fatal(err)
	}
	cancel()
	if _, err := source.Next(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestLookup(t *testing.T) {
	_, unknown := Lookup("ocean")
	for _, g := range All() {
		if got, err := Lookup(g.Name); err != nil || got.Doc != g.Doc {
			t.Errorf("Lookup(%q) found %q, %v", g.Name, got.Name, err)
		}
		if unknown == nil || !strings.Contains(unknown.Error(), g.Name) {
			t.Errorf("the error %q does not offer %s", unknown, g.Name)
		}
	}
}
