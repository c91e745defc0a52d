package synth

import (
	"testing"
	"time"
)

// The manual's tests check what can be learned from each sample.

func TestOnlyFraudsAreReportedAndWithinTwoWeeks(t *testing.T) {
	table, frauds := payments.Table(5000, 1), 0
	paid, reported := table.Column("time").Text, table.Column("reported").Text
	for i, fraud := range table.Column("fraud").Text {
		if i > 0 && paid[i] < paid[i-1] {
			t.Fatalf("row %d is out of order", i)
		}
		if (fraud == "yes") != (reported[i] != "") {
			t.Fatalf("row %d: fraud is %q, and reported %q", i, fraud, reported[i])
		}
		if fraud == "no" {
			continue
		}
		frauds++
		from, _ := time.Parse(toTheMinute, paid[i])
		to, _ := time.Parse(time.DateOnly, reported[i])
		if wait := to.Sub(from); wait <= 0 || wait > 13*24*time.Hour {
			t.Errorf("a fraud at %s was reported on %s", paid[i], reported[i])
		}
	}
	if frauds < 50 || frauds > 250 {
		t.Errorf("%d frauds, want 1 to 5%%", frauds)
	}
}

func TestEachStoreHasOneRowADay(t *testing.T) {
	table, seen := sales.Table(3*400, 1), map[[2]string]bool{}
	dates := table.Column("date").Text
	for i, store := range table.Column("store").Text {
		seen[[2]string{dates[i], store}] = true
	}
	if len(seen) != table.Len() || dates[0] != "2025-01-06" || dates[len(dates)-1] != "2026-02-09" {
		t.Errorf("%d different rows, from %s to %s", len(seen), dates[0], dates[len(dates)-1])
	}
}
