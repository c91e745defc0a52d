package event

import (
	"slices"
	"testing"
)

func TestEventsAreDebounced(t *testing.T) {
	var log Log
	for row := int64(100); row < 5000; row += 100 {
		log.Note(Event{Kind: NewConcept + Kind(row/100%2), Row: row})
		log.Note(Event{Kind: NewClass, Row: row, Subject: int(row)})
	}
	log.Note(Event{Kind: ConceptReturned, Row: 9000})
	var repeats []int64
	for _, e := range log.Events {
		repeats = append(repeats, e.Repeats)
	}
	if want := []int64{48, 0, 0, 46, 0}; !slices.Equal(repeats, want) {
		t.Errorf("events have %v repeats, want %v", repeats, want)
	}
}

func TestLargeChangesAreNotFoldedIntoSmallOnes(t *testing.T) {
	var log Log
	for row := int64(100); row < 5000; row += 100 {
		size := 0.1
		if row%2000 == 0 {
			size = 0.8
		}
		log.Note(Event{Kind: NewConcept, Row: row, Size: size})
	}
	var rows []int64
	for _, e := range log.Events {
		rows = append(rows, e.Row)
	}
	if want := []int64{100, 2000, 4000}; !slices.Equal(rows, want) {
		t.Errorf("events begin at %v, want %v", rows, want)
	}
}
