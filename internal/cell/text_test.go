package cell

import (
	"hash/fnv"
	"slices"
	"strings"
	"testing"
)

func TestBlank(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "?": true, "NA": true, "N/A": true, "null": true, "NULL": true, "#N/A": true, "NaN": true, `\N`: true,
		"Na": false, "None": false, "0": false, "-": false, "Nan": false,
	} {
		if Blank(text) != want {
			t.Errorf("Blank(%q) = %v", text, !want)
		}
	}
}

func TestBool(t *testing.T) {
	for text, want := range map[string][2]bool{
		"TRUE": {true, true}, "Yes": {true, true}, "false": {false, true}, "no": {false, true}, "y": {}, "1": {},
	} {
		if value, ok := Bool(text); [2]bool{value, ok} != want {
			t.Errorf("Bool(%q) = %v, %v", text, value, ok)
		}
	}
}

func TestSpellingsOfAColumnsName(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"\u00a0Größe ", "GRÖßE"}: true, {"Monthly Spend", "monthlySpend"}: true, {"x_1", "X 1"}: true,
		{"ＩＤ", "id"}: true, {"x1_2", "x1.2"}: true,
		{"x1_2", "x12"}: false, {"t-1", "t1"}: false, {"_id", "id"}: false, {"B-", "B"}: false, {"_", "-"}: false,
	} {
		if SameName(pair[0], pair[1]) != want {
			t.Errorf("SameName(%q) is not %v", pair, want)
		}
	}
}

// Saved models depend on these values.
func TestHashesNeverChange(t *testing.T) {
	if got := Mix(0x9e3779b97f4a7c15); got != 0xe220a8397b1dcdaf { // SplitMix64's first output for seed 0
		t.Errorf("Mix gives %#x", got)
	}
	reference := fnv.New64a()
	_, _ = reference.Write([]byte("accrete")) // never fails
	want := Mix(reference.Sum64())
	hash, words := Hash("accrete"), slices.Collect(Words("Accrete!"))
	if hash != want || !slices.Equal(words, []uint64{want}) {
		t.Errorf("Hash gives %#x and Words %#x; want %#x", hash, words, want)
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"Don't PANIC, 42!": {"don", "t", "panic", "42"},
		"go言語です":           {"go", "言", "語", "で", "す"},
		"Привет, мир":      {"привет", "мир"},
		" -- ":             nil,
	} {
		isHashOf := func(hash uint64, word string) bool { return slices.Equal(slices.Collect(Words(word)), []uint64{hash}) }
		if got := slices.Collect(Words(text)); !slices.EqualFunc(got, want, isHashOf) {
			t.Errorf("%q has words %x; want those of %q", text, got, want)
		}
	}
}

func TestOrdinaryCellsDoNotAllocate(t *testing.T) {
	cells := []string{"1.5", "$1,234.50", "1.2345e-7", "2025-04-03T14:05:06Z", "Thu Apr  3 14:05:00 2025", " some words "}
	words := 0
	allocations := testing.AllocsPerRun(10, func() {
		for _, text := range cells {
			Number(Trim(text), false)
			Time(text, false)
			for range Words(text) {
				words++
			}
		}
	})
	if allocations != 0 || words == 0 {
		t.Errorf("%v allocations for %d words", allocations, words)
	}
}

func FuzzText(f *testing.F) {
	f.Add("\u00a0Two words\t")
	f.Add("言語\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if got, want := Trim(text), strings.TrimSpace(text); got != want {
			t.Fatalf("Trim(%q) = %q; want %q", text, got, want)
		}
		words := slices.Collect(Words(text))
		if twice := slices.Collect(Words(text + " " + text)); !slices.Equal(twice, slices.Concat(words, words)) {
			t.Fatalf("%q has %d words, but %d when said twice", text, len(words), len(twice))
		}
	})
}
